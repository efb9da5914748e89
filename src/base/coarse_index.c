#include "base/coarse_index.h"

#define FEWEST_INDEXED 512
#define ITEMS_PER_BUCKET 4
/* So many items at each end may lie far off. They share the first and the last bucket. */
#define OUTLYING_PART 16

struct coarse_index coarse_index_build(const void *items, size_t count, key_reader *key_at)
{
	struct coarse_index index = { 0 };
	size_t outliers = count / OUTLYING_PART, filled = 0;
	uint64_t span;

	if (count < FEWEST_INDEXED || count >= UINT32_MAX)
		return index;
	index.base = key_at(items, outliers);
	span = key_at(items, count - 1 - outliers) - index.base;
	while (span >> index.shift >= count / ITEMS_PER_BUCKET)
		index.shift++;
	index.last_bucket = (uint32_t)(span >> index.shift) + 1;
	index.firsts = must_resize(NULL, (size_t)index.last_bucket + 2, sizeof(*index.firsts));
	for (size_t i = 0; i < count; i++) {
		for (size_t bucket = coarse_index_bucket(&index, key_at(items, i));
		     filled <= bucket; filled++)
			index.firsts[filled] = (uint32_t)i;
	}
	while (filled <= (size_t)index.last_bucket + 1)
		index.firsts[filled++] = (uint32_t)count;
	return index;
}
