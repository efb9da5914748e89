#include "base/sort.h"

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

#define DIGIT_BITS 11
#define DIGIT_MASK ((1U << DIGIT_BITS) - 1)

static uint64_t key_at(const char *items, size_t index, size_t item_size)
{
	return *(const uint64_t *)(items + index * item_size);
}

static void sort_by_digit(const char *from, char *to, size_t count, size_t item_size,
			  unsigned shift)
{
	size_t next[DIGIT_MASK + 1] = { 0 }, total = 0;

	for (size_t i = 0; i < count; i++)
		next[key_at(from, i, item_size) >> shift & DIGIT_MASK]++;
	for (size_t digit = 0; digit <= DIGIT_MASK; digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (size_t i = 0; i < count; i++) {
		size_t place = next[key_at(from, i, item_size) >> shift & DIGIT_MASK]++;

		memcpy(to + place * item_size, from + i * item_size, item_size);
	}
}

void sort_by_leading_u64(void *items, size_t count, size_t item_size)
{
	AUTO_FREE char *spare = NULL;
	char *from = items, *to;
	uint64_t varying = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		uint64_t key = key_at(from, i, item_size), before = key_at(from, i - 1, item_size);

		varying |= key ^ before;
		is_sorted &= before <= key;
	}
	if (is_sorted)
		return;
	spare = must_resize(NULL, count, item_size);
	to = spare;
	while (varying) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		char *sorted = to;

		sort_by_digit(from, to, count, item_size, shift);
		to = from;
		from = sorted;
		varying &= ~((uint64_t)DIGIT_MASK << shift);
	}
	if (from != items)
		memcpy(items, from, count * item_size);
}
