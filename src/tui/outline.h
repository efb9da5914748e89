/*
 * A report's rows and their call graphs as lines that fold. A graph is grown only once its lines
 * are asked for, so unfolding everything costs only what is then on the screen.
 */
#pragma once

#include "model/report/call_tree.h"
#include "model/report/hierarchy.h"

struct graph_line {
	struct call_node *node;
	const struct call_node *parent;
	uint32_t site; /* Of the node's run of frames. Only the first folds. */
	uint32_t depth;
	bool can_fold, is_unfolded;
};

enum fold {
	FOLDED,
	UNFOLDED,
	UNFOLDED_WHOLLY,
};

struct outline_entry {
	struct nested_row nested;
	bool has_inner_rows;
	enum fold fold;
	struct call_tree *tree; /* NULL until graph is filled. */
	VECTOR(struct graph_line) graph;
};

/* A line: an entry of those shown, and 0 for its row or 1 + an index into its graph. */
struct outline_place {
	size_t entry, line;
};

struct outline {
	struct hierarchy hierarchy;
	double threshold; /* The percentage of its row that a branch must have. */
	VECTOR(struct outline_entry) entries;
	VECTOR(struct outline_entry *) shown;
};

/* Takes over the hierarchy. Rows below least_percent are left out. */
void outline_init(struct outline *outline, const struct hierarchy *hierarchy, double least_percent,
		  double threshold);
void outline_free(struct outline *outline); /* Accepts a zeroed one. */

const struct histogram *outline_histogram(const struct outline *outline,
					  const struct outline_entry *entry);
bool outline_can_fold(const struct outline *outline, const struct outline_entry *entry);
/* NULL for a row. */
const struct graph_line *outline_graph_line(struct outline *outline, struct outline_place place);
const struct site *outline_site(struct outline *outline, struct outline_place place);

/* Moves by up to that many lines, and gives how many it did. */
size_t outline_move(struct outline *outline, struct outline_place *place, ptrdiff_t distance);
struct outline_place outline_last(struct outline *outline);

/* Folds the line if it is unfolded, and otherwise unfolds it this far. */
void outline_toggle(struct outline *outline, struct outline_place place, enum fold fold);
/* Keeps *place at its row, or at the one that now hides it. */
void outline_fold_all(struct outline *outline, enum fold fold, struct outline_place *place);
