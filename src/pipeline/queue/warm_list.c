#include "pipeline/queue/warm_list.h"

/* Whether the caller is to read them itself. If not, they are left on the list for the others. */
static bool join(struct warm_list *list, struct binary *const *binaries, size_t count,
		 unsigned most_workers)
{
	bool joins;

	pthread_mutex_lock(&list->lock);
	joins = list->workers < most_workers;
	list->workers += joins;
	for (size_t i = 0; !joins && i < count; i++)
		vector_push(&list->left, binaries[i]);
	pthread_mutex_unlock(&list->lock);
	return joins;
}

/* NULL once nothing is left, and then the caller no longer counts as working. */
static struct binary *take_or_leave(struct warm_list *list)
{
	struct binary *binary;

	pthread_mutex_lock(&list->lock);
	binary = list->left.count ? list->left.items[--list->left.count] : NULL;
	list->workers -= !binary;
	pthread_mutex_unlock(&list->lock);
	return binary;
}

void warm_list_work(struct warm_list *list, struct binary *const *binaries, size_t count,
		    unsigned most_workers)
{
	if (!count || !join(list, binaries, count, most_workers))
		return;
	for (size_t i = 0; i < count; i++)
		binary_warm_up(binaries[i], list->with_lines, list->with_tables);
	for (struct binary *binary; (binary = take_or_leave(list));)
		binary_warm_up(binary, list->with_lines, list->with_tables);
}

void warm_list_free(struct warm_list *list)
{
	vector_free(&list->left);
}
