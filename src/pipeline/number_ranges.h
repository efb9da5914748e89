#pragma once

#include <stdint.h>

#include "base/vector.h"

struct number_range {
	uint64_t first, last;
};

/* In a filter, empty means any. */
struct number_ranges {
	VECTOR(struct number_range) ranges;
};
