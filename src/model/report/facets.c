#include "model/report/facets.h"

struct facet_key {
	size_t size;
	const struct key_value *values[KEY_LIST_CAPACITY];
};

static bool is_same_facet(const void *item, const void *key)
{
	const struct facet *facet = item;
	const struct facet_key *wanted = key;

	return memcmp(facet->values, wanted->values, wanted->size) == 0;
}

uint32_t facets_intern(struct facets *facets, struct key_values *values,
		       const struct subject *subject)
{
	struct facet_key wanted;
	struct facet *facet;
	uint64_t hash = 0;

	wanted.size = facets->keys.count * sizeof(struct key_value *);
	for (size_t i = 0; i < facets->keys.count; i++) {
		wanted.values[i] = key_values_get(values, facets->keys.items[i], subject);
		hash = hash_combine(hash, (uintptr_t)wanted.values[i]);
	}
	facet = table_find(&facets->table, hash, is_same_facet, &wanted);
	if (!facet) {
		facet = arena_alloc(&facets->arena, sizeof(*facet) + wanted.size);
		facet->number = (uint32_t)facets->all.count;
		facet->first = *subject;
		memcpy(facet->values, wanted.values, wanted.size);
		table_insert(&facets->table, hash, facet);
		vector_push(&facets->all, facet);
	}
	return facet->number;
}

void facets_free(struct facets *facets)
{
	table_free(&facets->table);
	vector_free(&facets->all);
	arena_free(&facets->arena);
}
