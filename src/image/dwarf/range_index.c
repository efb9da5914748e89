#include "image/dwarf/range_index.h"

#include "base/sort.h"

/* Most functions have few ranges, nearly in order; the radix sort's tables would cost more. */
#define FEW_RANGES 256

static void sort_by_insertion(struct range *ranges, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct range moving = ranges[i];
		size_t place = i;

		for (; place && ranges[place - 1].low > moving.low; place--)
			ranges[place] = ranges[place - 1];
		ranges[place] = moving;
	}
}

void range_index_finish(struct range_index *index)
{
	struct range *ranges = index->ranges.items;

	if (index->ranges.count <= FEW_RANGES)
		sort_by_insertion(ranges, index->ranges.count);
	else
		sort_by_leading_u64(ranges, index->ranges.count, sizeof(*ranges));
	for (uint32_t i = 0; i < index->ranges.count; i++) {
		uint32_t outer = i;

		while (outer && ranges[outer - 1].high <= ranges[i].low)
			outer = ranges[outer - 1].outer;
		ranges[i].outer = outer;
	}
}

bool range_index_find(const struct range_index *index, uint64_t address, uint32_t *value)
{
	const struct range *ranges = index->ranges.items;
	size_t started = count_at_or_below(ranges, index->ranges.count, sizeof(*ranges), address);
	bool found = false;

	for (size_t i = started; i; i = ranges[i - 1].outer) {
		if (address < ranges[i - 1].high && (!found || ranges[i - 1].value > *value)) {
			*value = ranges[i - 1].value;
			found = true;
		}
	}
	return found;
}

void range_index_free(struct range_index *index)
{
	vector_free(&index->ranges);
}
