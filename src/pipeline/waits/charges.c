#include "pipeline/waits/charges.h"

#include "profile/intern.h"

#define MOST_SINGLE_CHARGES 256

struct charge_key {
	const struct charge *all, *wanted;
};

static bool are_alike(const struct charge *a, const struct charge *b)
{
	return a->task == b->task && a->stack == b->stack && a->above == b->above &&
	       a->waker == b->waker && a->cpu == b->cpu && a->state == b->state &&
	       a->is_off_cpu == b->is_off_cpu;
}

static bool is_sum_for(const void *item, const void *wanted)
{
	const struct charge_key *key = wanted;

	return are_alike(&key->all[item_as_index(item)], key->wanted);
}

/* NULL if there is none. It is then the next charge that is pushed. */
static struct charge *find_sum(struct charge_list *list, const struct charge *charge)
{
	uint64_t hash =
		hash_combine((uintptr_t)charge->stack + charge->cpu,
			     hash_combine((uintptr_t)charge->above, (uintptr_t)charge->task));
	void *item = table_find(&list->sums, hash, is_sum_for,
				&(struct charge_key){ list->all.items, charge });

	if (item)
		return &list->all.items[item_as_index(item)];
	table_insert(&list->sums, hash, index_as_item(list->all.count));
	return NULL;
}

void charge_list_add(struct charge_list *list, const struct charge *charge, bool keeps_times)
{
	struct charge *sum = NULL;

	if (!keeps_times && list->all.count && are_alike(vector_last(&list->all), charge))
		sum = vector_last(&list->all);
	else if (list->all.count >= MOST_SINGLE_CHARGES)
		sum = find_sum(list, charge);
	if (sum)
		sum->duration += charge->duration;
	else
		vector_push(&list->all, *charge);
}

void charge_list_empty(struct charge_list *list)
{
	list->all.count = 0;
	if (list->sums.count)
		table_free(&list->sums);
}

void charge_list_free(struct charge_list *list)
{
	vector_free(&list->all);
	table_free(&list->sums);
}
