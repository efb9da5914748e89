#include "binary/dwarf/range_index.h"

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->low != b->low ? COMPARE(a->low, b->low) : COMPARE(b->high, a->high);
}

static bool is_sorted(const struct range_index *index)
{
	for (size_t i = 1; i < index->ranges.count; i++) {
		if (index->ranges.items[i - 1].low > index->ranges.items[i].low)
			return false;
	}
	return true;
}

void range_index_finish(struct range_index *index)
{
	struct range *ranges = index->ranges.items;

	if (!is_sorted(index))
		vector_sort(&index->ranges, compare_ranges);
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
	size_t low = 0, high = index->ranges.count;
	bool found = false;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges[middle].low <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; i; i = ranges[i - 1].outer) {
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
