/*
 * One row's call graph, grown only where it is looked at. A node is a stretch of sites that all of
 * its stacks share. A tree is for one thread; several may read one histogram.
 */
#pragma once

#include "model/report/branch_history.h"

struct call_node {
	uint64_t period, samples; /* With all below it. */
	const uint32_t *sites;	  /* See call_tree_site(). The root has none. */
	uint32_t site_count;	  /* 1 until the node is open. */

	/* These are set once it is open. */
	bool is_open;
	uint64_t own_period, own_samples; /* Of the stacks that end here. */
	struct call_node *children;	  /* Heaviest first, and not yet open. */
	uint32_t child_count;
	struct site_branches *branches; /* By site; NULL unless the profile holds history. */

	uint32_t first_walker, walker_count, guided_sites; /* For call_tree.c. */
};

/* Zeroed means empty. */
struct call_tree {
	const struct histogram *histogram;
	const struct row *row;
	struct call_node root; /* Always open. */
	VECTOR(struct walker) walkers, spare_walkers;
	VECTOR(struct call_node) new_children;
	VECTOR(uint32_t) child_by_site, bucket_starts;
	struct arena arena;
};

/* Replaces what the tree held, and keeps its memory. The tree borrows histogram. */
void call_tree_plant(struct call_tree *tree, const struct histogram *histogram,
		     const struct row *row);
/* Does nothing if the node is open. Nodes last until the tree is planted again or freed. */
void call_tree_open(struct call_tree *tree, struct call_node *node);
void call_tree_free(struct call_tree *tree);

static inline const struct site *call_tree_site(const struct call_tree *tree,
						const struct call_node *node, size_t index)
{
	return &tree->histogram->paths.sites.items[node->sites[index]];
}
