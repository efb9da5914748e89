/* The stacks of one event, merged into the tree that a flame graph draws. */
#pragma once

#include "model/compare/baseline.h"

/* The node that holds all samples. As a child or a sibling it means none. */
#define FLAME_ROOT 0

struct flame_options {
	uint32_t event;
	bool counts_samples; /* Rather than adding their periods. */
	bool with_threads;   /* Each stack starts with its thread's name. */
	/* Names too rare to be seen share one frame, if together they are enough to matter. */
	bool merges_rare_threads;
	bool is_reversed; /* Leaves come first, then their callers. */
	bool hides_inlined;
	enum label_matching matching;
	/* Chooses among the event's unfiltered tallies. NULL takes them all. */
	bool (*accepts)(const void *context, const struct tally *tally);
	const void *context;
	const struct baseline *baseline; /* Gives the nodes their old totals; may be NULL. */
};

struct flame_node {
	const struct label *label;
	uint32_t parent, first_child, next_sibling; /* Siblings are in the order of their names. */
	uint32_t depth;				    /* 0 at the root. */
	uint64_t start;				    /* The weight of all that lies to its left. */
	uint64_t total, self;
	double old_total; /* A node that only the baseline has is there for this, with a total of 0.
			   */
};

struct state_weights {
	uint64_t of[THREAD_STATE_COUNT];
};

struct flame {
	struct flame_options options;
	struct labels labels;
	VECTOR(struct flame_node) nodes; /* A node comes after its parent. */
	/* Each node's total by state. Empty unless the event is off-cpu or wall. */
	VECTOR(struct state_weights) states;
};

/* The caller owns the result, which borrows profile. */
struct flame *flame_build(const struct profile *profile, const struct flame_options *options);
void flame_free(struct flame *flame); /* Accepts NULL. */

/* The state to colour a node by: one off the CPU that has most of its weight, or THREAD_NO_STATE.
 */
enum thread_state flame_main_wait(const struct flame *flame, uint32_t node);

/* The node after this one, depth first, or FLAME_ROOT. Without descends, its subtree is skipped. */
uint32_t flame_next(const struct flame *flame, uint32_t node, bool descends);
