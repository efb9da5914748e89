#include "model/report/tuples.h"

struct tuple_key {
	size_t size;
	const struct key_value *values[KEY_LIST_CAPACITY];
};

static bool is_same_tuple(const void *item, const void *key)
{
	const struct key_tuple *tuple = item;
	const struct tuple_key *wanted = key;

	return memcmp(tuple->values, wanted->values, wanted->size) == 0;
}

uint32_t tuples_intern(struct key_tuples *tuples, struct key_values *values,
		       const struct key_input *input)
{
	struct tuple_key wanted;
	struct key_tuple *tuple;
	uint64_t hash = 0;

	wanted.size = tuples->keys.count * sizeof(struct key_value *);
	for (size_t i = 0; i < tuples->keys.count; i++) {
		wanted.values[i] = key_values_get(values, tuples->keys.items[i], input);
		hash = hash_combine(hash, (uintptr_t)wanted.values[i]);
	}
	tuple = table_find(&tuples->table, hash, is_same_tuple, &wanted);
	if (!tuple) {
		tuple = arena_alloc(&tuples->arena, sizeof(*tuple) + wanted.size);
		tuple->number = (uint32_t)tuples->all.count;
		tuple->first = *input;
		memcpy(tuple->values, wanted.values, wanted.size);
		table_insert(&tuples->table, hash, tuple);
		vector_push(&tuples->all, tuple);
	}
	return tuple->number;
}

void tuples_free(struct key_tuples *tuples)
{
	table_free(&tuples->table);
	vector_free(&tuples->all);
	arena_free(&tuples->arena);
}
