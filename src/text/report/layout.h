/* The columns of one section of a report, and its lines in them. */
#pragma once

#include "model/report/hierarchy.h"
#include "text/report/report.h"

struct report_layout {
	const struct report_options *options;
	const struct hierarchy *hierarchy;
	/* When rows nest, the sums and then one for each level. */
	struct column columns[KEY_LIST_CAPACITY];
	size_t count;
	size_t sum_count; /* Only when rows nest. */
};

/* Whether a filter has made this column needless. */
bool report_omits_column(const struct report_options *options, const struct profile *profile,
			 const struct sort_key *key);

/* *layout borrows the other two. */
void report_layout_init(struct report_layout *layout, const struct report_options *options,
			const struct hierarchy *hierarchy);
void report_layout_add_titles(const struct report_layout *layout, struct buffer *text);
void report_layout_add_row(const struct report_layout *layout, const struct nested_row *nested,
			   struct buffer *text);
/* Stands for the rows at a depth when none reaches the percent limit. */
void report_layout_add_gap(const struct report_layout *layout, size_t depth, struct buffer *text);
