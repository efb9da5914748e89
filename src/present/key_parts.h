/* How the sums that have parts read: a mean, or a breakdown with a narrow column for each part. */
#pragma once

#include "model/report/histogram.h"

#define PART_WIDTH 7

/* A bit for each part of a breakdown that some row has. Only those get a column. */
unsigned breakdown_parts_in_use(const struct histogram *histogram, const struct sort_key *key);
void breakdown_add_titles(struct buffer *text, const struct sort_key *key, unsigned in_use);
/* The key's own title between dashes, to stand above those. */
void breakdown_add_heading(struct buffer *text, const struct sort_key *key, size_t width);
/* The events of a group are taken together. */
void breakdown_add_shares(struct buffer *text, const struct histogram *histogram,
			  const struct row *row, const struct sort_key *key, unsigned in_use);
/* One for each event, with a blank before it. */
void mean_add_values(struct buffer *text, const struct histogram *histogram, const struct row *row,
		     const struct sort_key *key, size_t width);

static inline size_t breakdown_width(unsigned in_use)
{
	return PART_WIDTH * (size_t)__builtin_popcount(in_use);
}
