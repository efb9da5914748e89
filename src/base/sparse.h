/*
 * A zeroed array of which little may be used, and which costs only the pages that are. calloc()
 * clears all of a block that it hands out again, which adds up for one that is made often.
 */
#pragma once

#include <stddef.h>

void *sparse_alloc(size_t count, size_t size);
void sparse_free(void *items); /* Accepts NULL. */
