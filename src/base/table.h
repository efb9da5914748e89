/* A hash table of non-NULL pointers, which it does not own. Zeroed means empty. */
#pragma once

#include <stdbool.h>

#include "base/hash.h"
#include "base/prefetch.h"

struct table_slot {
	uint64_t hash;
	void *item;
};

struct table {
	struct table_slot *slots;
	size_t capacity, count;
};

typedef bool table_match_fn(const void *item, const void *key);

/* With matches NULL, an equal hash is a match. */
static inline void *table_find(const struct table *table, uint64_t hash, table_match_fn *matches,
			       const void *key)
{
	size_t mask = table->capacity - 1;

	if (!table->count)
		return NULL;
	for (size_t i = hash & mask; table->slots[i].item; i = (i + 1) & mask) {
		if (table->slots[i].hash == hash &&
		    (!matches || matches(table->slots[i].item, key)))
			return table->slots[i].item;
	}
	return NULL;
}

static inline void table_prefetch(const struct table *table, uint64_t hash)
{
	if (table->count)
		prefetch(&table->slots[hash & (table->capacity - 1)]);
}

/* Room for this many items in all. */
void table_reserve(struct table *table, size_t count);
/* The item's key must not be in the table yet. */
void table_insert(struct table *table, uint64_t hash, void *item);
void table_remove(struct table *table, uint64_t hash, const void *item);
void table_free(struct table *table);

/* For tables keyed by a number. */
static inline void *table_get(const struct table *table, uint64_t key)
{
	return table_find(table, hash_number(key), NULL, NULL);
}

static inline void table_put(struct table *table, uint64_t key, void *item)
{
	table_insert(table, hash_number(key), item);
}

/* The first used slot at or after an index; NULL past the last. */
struct table_slot *table_next(const struct table *table, size_t index);

/* slot is declared as a pointer to each used slot, in an order that output must not depend on. */
#define table_for_each(slot, table) \
	for (struct table_slot *slot = table_next(table, 0); slot; \
	     slot = table_next(table, (size_t)(slot - (table)->slots) + 1))
