#include "present/key_parts.h"

static uint64_t part_of_all_events(const struct histogram *histogram, const struct row *row,
				   const struct sort_key *key, size_t part)
{
	uint64_t sum = 0;

	for (size_t event = 0; event < histogram->settings.event_count; event++)
		sum += histogram_parts(histogram, row, event, key)[part];
	return sum;
}

unsigned breakdown_parts_in_use(const struct histogram *histogram, const struct sort_key *key)
{
	unsigned in_use = 0;

	vector_for_each(row, &histogram->rows_by_number) {
		for (size_t part = 0; part < key->parts->count; part++)
			in_use |= (part_of_all_events(histogram, *row, key, part) != 0) << part;
	}
	return in_use ?: (1U << key->parts->count) >> 1;
}

void breakdown_add_titles(struct buffer *text, const struct sort_key *key, unsigned in_use)
{
	for (; in_use; in_use &= in_use - 1)
		buffer_format(text, "%*s", PART_WIDTH, key->parts->titles[__builtin_ctz(in_use)]);
}

void breakdown_add_heading(struct buffer *text, const struct sort_key *key, size_t width)
{
	size_t length = strlen(key->title) + strlen("  ");

	if (width < length + strlen("--")) {
		buffer_format(text, "%*s", (int)width, key->title);
		return;
	}
	buffer_add_repeated(text, '-', (width - length) / 2);
	buffer_format(text, " %s ", key->title);
	buffer_add_repeated(text, '-', (width - length + 1) / 2);
}

void breakdown_add_shares(struct buffer *text, const struct histogram *histogram,
			  const struct row *row, const struct sort_key *key, unsigned in_use)
{
	uint64_t total = 0;

	for (size_t event = 0; event < histogram->settings.event_count; event++)
		total += histogram->paths.totals[event].period;
	for (; in_use; in_use &= in_use - 1) {
		uint64_t part =
			part_of_all_events(histogram, row, key, (size_t)__builtin_ctz(in_use));

		buffer_format(text, "%*.1f%%", PART_WIDTH - 1,
			      total ? 100.0 * (double)part / (double)total : 0);
	}
}

void mean_add_values(struct buffer *text, const struct histogram *histogram, const struct row *row,
		     const struct sort_key *key, size_t width)
{
	for (size_t event = 0; event < histogram->settings.event_count; event++) {
		uint64_t count = row->sums[event].of[key->sum];
		uint64_t sum = *histogram_parts(histogram, row, event, key);

		buffer_format(text, " %*.1f", (int)width, count ? (double)sum / (double)count : 0);
	}
}
