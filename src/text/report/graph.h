/* A row's call graph as text. */
#pragma once

#include "model/report/call_tree.h"

enum graph_style {
	GRAPH_NONE,
	GRAPH_TREE,    /* Shares are of the whole event. */
	GRAPH_FRACTAL, /* Shares are of what the parent passes on. */
	GRAPH_FLAT,
	GRAPH_FOLDED,
};

enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT,
};

struct graph_format {
	enum graph_style style;
	enum graph_value value;
	double threshold; /* In percent. */
	uint64_t limit;	  /* Of the branches at each fork, or of the chains; 0 for none. */
	bool skips_own_name;
	bool notes_branches; /* Say of each entry of a branch history what its branches did. */
	bool has_colour;
	const char *separator; /* Of folded frames. */
};

/* False if the row is too light for any of its graph to pass the threshold. */
bool report_graph_is_due(const struct graph_format *format, const struct histogram *histogram,
			 const struct row *row);
/* tree is planted with the row. */
void report_graph_print(struct buffer *text, const struct graph_format *format,
			struct call_tree *tree);
