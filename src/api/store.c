#include "api/store.h"

#include "base/alloc.h"
#include "base/parallel.h"
#include "image/store.h"
#include "locate/symdir/symdirs.h"

struct shared_trees {
	const char *const *roots;
	size_t count;
	struct symdirs *symdirs;
};

struct reperf_store *reperf_store_new(void)
{
	struct reperf_store *store = NEW(struct reperf_store);

	store->references = 1;
	store->images = image_store_new(IMAGE_STORE_ALLOWANCE);
	pthread_mutex_init(&store->lock, NULL);
	return store;
}

void reperf_store_free(struct reperf_store *store)
{
	if (!store || --store->references)
		return;
	image_store_free(store->images);
	table_for_each(slot, &store->trees)
		symdirs_free(((struct shared_trees *)slot->item)->symdirs);
	table_free(&store->trees);
	arena_free(&store->arena);
	pthread_mutex_destroy(&store->lock);
	free(store);
}

static bool has_same_roots(const void *item, const void *key)
{
	const struct shared_trees *a = item, *b = key;
	bool is_same = a->count == b->count;

	for (size_t i = 0; is_same && i < a->count; i++)
		is_same = string_equals(a->roots[i], b->roots[i]);
	return is_same;
}

static struct shared_trees *copy_trees(struct arena *arena, const struct shared_trees *wanted)
{
	const char **roots = arena_alloc(arena, wanted->count * sizeof(*roots));
	struct shared_trees *trees = ARENA_NEW(arena, struct shared_trees);

	for (size_t i = 0; i < wanted->count; i++)
		roots[i] = arena_strdup(arena, wanted->roots[i]);
	*trees = (struct shared_trees){
		roots, wanted->count, symdirs_new(roots, wanted->count, parallel_default_threads())
	};
	return trees;
}

struct symdirs *store_share_symdirs(void *context, const char *const *roots, size_t count)
{
	struct shared_trees wanted = { .roots = roots, .count = count }, *trees;
	struct reperf_store *store = context;
	uint64_t hash = hash_string(roots[0]);

	pthread_mutex_lock(&store->lock);
	trees = table_find(&store->trees, hash, has_same_roots, &wanted);
	if (!trees) {
		trees = copy_trees(&store->arena, &wanted);
		table_insert(&store->trees, hash, trees);
	}
	pthread_mutex_unlock(&store->lock);
	return trees->symdirs;
}
