/* Narrows a search among many sorted addresses to a few, for one cache miss in place of ten. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/alloc.h"

/* Zeroed, it narrows nothing. */
struct coarse_index {
	uint32_t *firsts; /* By bucket: how many items lie in earlier ones. */
	uint64_t base;
	uint32_t last_bucket, shift;
};

typedef uint64_t key_reader(const void *items, size_t position);

/* Few items get no index. If the keys are not sorted, ranges still lie within the items. */
struct coarse_index coarse_index_build(const void *items, size_t count, key_reader *key_at);

static inline void coarse_index_free(struct coarse_index *index)
{
	free(index->firsts);
	*index = (struct coarse_index){ 0 };
}

static inline size_t coarse_index_bucket(const struct coarse_index *index, uint64_t key)
{
	return (size_t)MIN((MAX(key, index->base) - index->base) >> index->shift,
			   index->last_bucket);
}

struct item_range {
	size_t first, count;
};

/* The items before the range have lower keys, and those after it higher ones. */
static inline struct item_range coarse_index_narrow(const struct coarse_index *index, size_t count,
						    uint64_t key)
{
	const uint32_t *first;

	if (!index->firsts)
		return (struct item_range){ 0, count };
	first = &index->firsts[coarse_index_bucket(index, key)];
	return (struct item_range){ first[0], first[1] - first[0] };
}
