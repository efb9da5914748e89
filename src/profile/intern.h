/*
 * Finding or adding a profile's stacks and tallies, which a collector does for each sample and a
 * merge for each row. The caller keeps the hash table, and hashes equal things alike.
 */
#pragma once

#include "profile/profile.h"

/* A hash table cannot hold NULL, so one of indexes holds each plus one. */
static inline void *index_as_item(size_t index)
{
	return (void *)(uintptr_t)(index + 1);
}

static inline uint32_t item_as_index(const void *item)
{
	return (uint32_t)((uintptr_t)item - 1);
}

struct stack_key {
	const uint32_t *locations;
	uint32_t depth;
	enum stack_end end;
	bool is_stitched;
};

static inline bool is_same_stack(const void *item, const void *wanted)
{
	const struct stack *stack = item;
	const struct stack_key *key = wanted;

	return stack->depth == key->depth && stack->end == key->end &&
	       stack->is_stitched == key->is_stitched &&
	       memcmp(stack->locations, key->locations, key->depth * sizeof(uint32_t)) == 0;
}

static inline struct stack *stack_of_key(struct arena *arena, uint32_t id,
					 const struct stack_key *key)
{
	size_t size = key->depth * sizeof(uint32_t);
	struct stack *stack = arena_alloc(arena, sizeof(*stack) + size);

	*stack = (struct stack){ id, key->depth, key->end, key->is_stitched };
	memcpy(stack->locations, key->locations, size);
	return stack;
}

static inline uint32_t intern_stack(struct profile *profile, struct table *stacks, uint64_t hash,
				    const struct stack_key *key)
{
	struct stack *stack = table_find(stacks, hash, is_same_stack, key);

	if (!stack) {
		stack = stack_of_key(&profile->arena, (uint32_t)profile->stacks.count, key);
		table_insert(stacks, hash, stack);
		vector_push(&profile->stacks, stack);
	}
	return stack->id;
}

struct tally_key {
	struct profile *profile;
	const struct tally *tally;
	const union tally_cell *cells; /* One for each of the profile's columns. */
};

static inline bool is_same_tally(const void *item, const void *wanted)
{
	const struct tally_key *key = wanted;
	const struct profile *profile = key->profile;
	const struct tally *a = &profile->tallies.items[item_as_index(item)], *b = key->tally;
	size_t width = profile->columns.count;

	return a->stack == b->stack && a->task == b->task && a->event == b->event &&
	       a->leaf == b->leaf && a->mode == b->mode && a->is_filtered == b->is_filtered &&
	       (!width || memcmp(&profile->cells.items[item_as_index(item) * width], key->cells,
				 width * sizeof(union tally_cell)) == 0);
}

static inline uint64_t hash_cells(uint64_t hash, const struct tally_key *key)
{
	for (size_t i = 0; i < key->profile->columns.count; i++)
		hash = hash_combine(hash, key->cells[i].number);
	return hash;
}

/* Adds the key's sums to its tally, and gives its index. hash is without the cells. */
static inline uint32_t add_to_tally(struct table *tallies, uint64_t hash,
				    const struct tally_key *key)
{
	struct profile *profile = key->profile;
	void *item;

	hash = hash_cells(hash, key);
	item = table_find(tallies, hash, is_same_tally, key);
	if (item) {
		profile->tallies.items[item_as_index(item)].samples += key->tally->samples;
		profile->tallies.items[item_as_index(item)].period += key->tally->period;
		return item_as_index(item);
	}
	table_insert(tallies, hash, index_as_item(profile->tallies.count));
	vector_push(&profile->tallies, *key->tally);
	for (size_t i = 0; i < profile->columns.count; i++)
		vector_push(&profile->cells, key->cells[i]);
	return (uint32_t)profile->tallies.count - 1;
}
