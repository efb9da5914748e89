/* What `perf report --stdio` prints. */
#pragma once

#include "base/output.h"
#include "model/report/sections.h"
#include "text/report/graph.h"
#include "text/report/table.h"

struct report_options {
	const char *time_slices;  /* --time as it was given, or NULL. */
	const char *memory_order; /* In the memory mode, the sort keys as text; may be NULL. */
	struct histogram_settings histogram; /* Each section puts in its events. */
	struct key_list columns;
	enum grouping grouping;
	bool is_nested;
	bool lists_blocks; /* In place of the rows. */
	bool has_history;  /* Call graphs start with the sample's branches. */
	bool shows_empty;  /* Events that have no samples get a table too. */
	double percent_limit;
	struct table_style table;
	struct graph_format graph;
	struct timing *timing; /* Is charged with the summing. */
};

void report_print(const struct profile *profile, const struct report_options *options,
		  struct output *out);
