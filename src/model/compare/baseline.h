/*
 * The old side of an alignment, laid over the new side's stacks, for a picture that draws those
 * and colours them by their change.
 */
#pragma once

#include "model/compare/alignment.h"
#include "model/labels.h"

/* Code that only the old side ran. */
struct vanished_stack {
	uint32_t path;
	double weight;
	/* It hangs below the outermost frames of the new side's stack that is most like it. */
	uint32_t tally, borrowed_depth;
	uint32_t own_depth; /* How many of the path's shared names follow those. */
};

/* Weights are sums over the new side's runs, as its tallies are, and not means. */
struct baseline {
	const struct alignment *alignment;
	/* The old weights were scaled to the new total, so that shares are compared. */
	bool is_relative;
	double scale; /* What takes a weight from here back to the old side's mean per run. */
	double *weight_of_tally; /* For each tally of the new side: what it weighed before. */
	VECTOR(struct vanished_stack) vanished;
};

/*
 * Whether weights say more than shares: the totals differ, yet on the same kind of machine some
 * large function weighs the same. Otherwise the runs were probably just not equally long.
 */
bool alignment_suits_weights(const struct alignment *alignment);

/* The alignment is not relative. *out borrows it. */
void baseline_make(const struct alignment *alignment, bool is_relative, struct baseline *out);
void baseline_free(struct baseline *baseline);

/* Replaces path with the stack's labels, outermost first. labels are those of the new profile. */
void baseline_label_stack(const struct baseline *baseline, const struct vanished_stack *stack,
			  struct labels *labels, struct label_path *path);
