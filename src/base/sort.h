/* For arrays of structures whose first member is a uint64_t key, such as an address. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Stable, and linear in count. */
void sort_by_leading_u64(void *items, size_t count, size_t item_size);

/* How many items of a sorted array have a key that is not above this one. */
static inline size_t count_at_or_below(const void *items, size_t count, size_t item_size,
				       uint64_t key)
{
	size_t low = 0;

	/* It has no branch that depends on a key, since half of those would be mispredicted. */
	while (count > 1) {
		size_t half = count / 2;

		/* Without a branch the processor guesses nothing, so both ways are fetched ahead.
		 */
		__builtin_prefetch((const char *)items + (low + half / 2) * item_size);
		__builtin_prefetch((const char *)items + (low + half + half / 2) * item_size);
		low += *(const uint64_t *)((const char *)items + (low + half) * item_size) <= key
			       ? half
			       : 0;
		count -= half;
	}
	return low + (count && *(const uint64_t *)((const char *)items + low * item_size) <= key);
}
