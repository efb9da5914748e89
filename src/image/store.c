#include "image/store.h"

#include <pthread.h>

#include "base/alloc.h"
#include "base/strings.h"

/* Each value counts for at least this, which also bounds the number of mapped files. */
#define LEAST_SIZE ((size_t)32 << 10)

struct store_item {
	struct stored stored; /* First, so that a pointer to it leads here. */
	const struct recipe *recipe;
	pthread_mutex_t making;
	/* The store's lock guards the rest. */
	struct store_item *older, *newer; /* While nobody holds it. */
	size_t size;
	unsigned holds;
	bool is_retired;
	char *second_key;
	char key[];
};

struct hold {
	struct store_item *item;
	struct hold *next;
};

struct image_store {
	pthread_mutex_t lock;
	struct table by_key, by_second_key;
	size_t allowance, held_size, most_held_size, idle_size;
	size_t made, last_number;
	struct store_item idle; /* The head of a ring; its newer neighbour is the oldest. */
};

struct item_key {
	const struct recipe *recipe;
	const char *text;
};

static uint64_t hash_key(struct item_key key)
{
	return hash_combine(hash_string(key.text), (uintptr_t)key.recipe);
}

static bool has_key(const void *candidate, const void *wanted)
{
	const struct store_item *item = candidate;
	const struct item_key *key = wanted;

	return item->recipe == key->recipe && string_equals(item->key, key->text);
}

static bool has_second_key(const void *item, const void *key)
{
	return string_equals(((const struct store_item *)item)->second_key, key);
}

struct image_store *image_store_new(size_t allowance)
{
	struct image_store *store = NEW(struct image_store);

	store->allowance = allowance;
	store->idle.older = store->idle.newer = &store->idle;
	return store;
}

static void free_item(struct store_item *item)
{
	if (item->stored.value)
		item->recipe->free(item->stored.value);
	free(item->second_key);
	free(item);
}

void image_store_free(struct image_store *store)
{
	if (!store)
		return;
	table_for_each(slot, &store->by_key)
		free_item(slot->item);
	table_free(&store->by_key);
	table_free(&store->by_second_key);
	free(store);
}

struct image_store_counts image_store_counts(struct image_store *store)
{
	struct image_store_counts counts;

	pthread_mutex_lock(&store->lock);
	counts = (struct image_store_counts){ store->made, store->by_key.count };
	pthread_mutex_unlock(&store->lock);
	return counts;
}

static void leave_ring(struct image_store *store, struct store_item *item)
{
	item->older->newer = item->newer;
	item->newer->older = item->older;
	item->older = item->newer = NULL;
	store->idle_size -= item->size;
}

static void join_ring(struct image_store *store, struct store_item *item)
{
	item->newer = &store->idle;
	item->older = store->idle.older;
	item->older->newer = store->idle.older = item;
	store->idle_size += item->size;
}

static void count_as_held(struct image_store *store, size_t size)
{
	store->held_size += size;
	store->most_held_size = MAX(store->most_held_size, store->held_size);
}

static void add_hold(struct holder *holder, struct store_item *item)
{
	struct hold *hold = NEW(struct hold);

	*hold = (struct hold){ item, holder->holds };
	holder->holds = hold;
	item->holds++;
	if (item->newer) {
		leave_ring(holder->store, item);
		count_as_held(holder->store, item->size);
	}
}

static struct store_item *hold_item(struct holder *holder, struct item_key key)
{
	struct image_store *store = holder->store;
	uint64_t hash = hash_key(key);
	struct store_item *item;

	pthread_mutex_lock(&store->lock);
	item = table_find(&store->by_key, hash, has_key, &key);
	if (!item) {
		item = must_zalloc(1, sizeof(*item) + strlen(key.text) + 1);
		memcpy(item->key, key.text, strlen(key.text));
		item->recipe = key.recipe;
		item->stored.number = ++store->last_number;
		table_insert(&store->by_key, hash, item);
	}
	add_hold(holder, item);
	pthread_mutex_unlock(&store->lock);
	return item;
}

static void make_value(struct image_store *store, struct store_item *item, void *context)
{
	size_t size = 0;

	item->stored.value = item->recipe->make(context, &size);
	if (!item->stored.value)
		return;
	pthread_mutex_lock(&store->lock);
	item->size = MAX(size, LEAST_SIZE);
	count_as_held(store, item->size);
	store->made++;
	pthread_mutex_unlock(&store->lock);
}

const struct stored *holder_get(struct holder *holder, const struct recipe *recipe, const char *key,
				void *context)
{
	struct store_item *item = hold_item(holder, (struct item_key){ recipe, key });
	bool exists;

	pthread_mutex_lock(&item->making);
	if (!item->stored.value)
		make_value(holder->store, item, context);
	exists = item->stored.value;
	pthread_mutex_unlock(&item->making);
	return exists ? &item->stored : NULL;
}

const struct stored *holder_claim(struct holder *holder, const struct stored *claimant,
				  const char *key)
{
	struct image_store *store = holder->store;
	struct store_item *own = (struct store_item *)claimant, *first;

	pthread_mutex_lock(&store->lock);
	first = table_find(&store->by_second_key, hash_string(key), has_second_key, key);
	if (!first && !own->second_key) {
		own->second_key = must_strdup(key);
		table_insert(&store->by_second_key, hash_string(key), own);
	} else if (first && first != own) {
		add_hold(holder, first);
	}
	pthread_mutex_unlock(&store->lock);
	return first ? &first->stored : claimant;
}

void holder_retire(struct holder *holder, const struct stored *stored)
{
	pthread_mutex_lock(&holder->store->lock);
	((struct store_item *)stored)->is_retired = true;
	pthread_mutex_unlock(&holder->store->lock);
}

/* Moves an idle item to a list that is linked by older, to be freed outside the lock. */
static void evict(struct image_store *store, struct store_item *item, struct store_item **evicted)
{
	leave_ring(store, item);
	table_remove(&store->by_key, hash_key((struct item_key){ item->recipe, item->key }), item);
	if (item->second_key)
		table_remove(&store->by_second_key, hash_string(item->second_key), item);
	item->older = *evicted;
	*evicted = item;
}

void holder_release(struct holder *holder)
{
	struct image_store *store = holder->store;
	struct store_item *evicted = NULL;

	if (!holder->holds)
		return;
	pthread_mutex_lock(&store->lock);
	for (struct hold *hold; (hold = holder->holds); free(hold)) {
		struct store_item *item = hold->item;

		holder->holds = hold->next;
		if (--item->holds)
			continue;
		store->held_size -= item->size;
		join_ring(store, item);
		if (item->is_retired || !item->size)
			evict(store, item, &evicted);
	}
	while (store->held_size + store->idle_size > store->most_held_size + store->allowance)
		evict(store, store->idle.newer, &evicted);
	pthread_mutex_unlock(&store->lock);

	for (struct store_item *item; (item = evicted); free_item(item))
		evicted = item->older;
}
