/* One function for some events, in each of annotate's layouts. */
#pragma once

#include "text/annotate/annotate.h"

struct annotate_page {
	const struct listing *listing;
	const struct annotate_options *options;
	const size_t *events;
	size_t event_count;
	struct buffer *out;
};

/* Instructions and lines with less are not given their place by -l. */
#define LEAST_NOTED_PERCENT 0.5

void annotate_add_addresses(const struct annotate_page *page);
void annotate_add_labels(const struct annotate_page *page);
bool annotate_add_lines(const struct annotate_page *page, struct error *err);
void annotate_add_line_sums(const struct annotate_page *page);

/* For the layouts. costs is by event. A column is a space and a figure; NULL leaves it blank. */
void annotate_add_column(const struct annotate_page *page, const struct cost *costs, size_t column);
double annotate_top_percent(const struct annotate_page *page, const struct cost *costs);
/* The two lines that start a listing of --stdio2 or --by-line. */
void annotate_add_title(const struct annotate_page *page);
