#pragma once

#include "image/dwarf/unit.h"

/* Adds the address ranges of an entry of the unit, each with this value. */
void extent_add_ranges(const struct unit *unit, struct extent extent, struct range_index *index,
		       size_t value);
