#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct number_range {
	uint64_t first, last;
};

/* In a filter, empty means any. */
struct number_ranges {
	VECTOR(struct number_range) ranges;
};

static inline bool number_ranges_have(const struct number_ranges *set, uint64_t number)
{
	vector_for_each(range, &set->ranges) {
		if (number >= range->first && number <= range->last)
			return true;
	}
	return !set->ranges.count;
}
