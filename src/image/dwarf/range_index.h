/* Address ranges, which may nest or overlap, each with a number. Zeroed means empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct range {
	uint64_t low, high;
	uint32_t value;
	uint32_t outer; /* One more than the position of the last range still open at low, or 0. */
};

struct range_index {
	VECTOR(struct range) ranges;
};

static inline void range_index_add(struct range_index *index, uint64_t low, uint64_t high,
				   size_t value)
{
	if (low < high)
		vector_push(&index->ranges, (struct range){ low, high, (uint32_t)value, 0 });
}

/* Call after the last addition and before the first search. */
void range_index_finish(struct range_index *index);
/* The highest value of the ranges that hold the address. False if none does. */
bool range_index_find(const struct range_index *index, uint64_t address, uint32_t *value);
void range_index_free(struct range_index *index);
