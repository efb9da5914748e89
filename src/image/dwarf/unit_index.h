#pragma once

#include "image/dwarf/debug_file.h"

/* Fills an empty index with the code of each unit. */
void unit_index_build(struct range_index *index, const struct debug_file *file);
/* The position in file->units of the first unit that claims the address. False if none does. */
bool unit_index_find(const struct range_index *index, uint64_t address, size_t *position);
