/*
 * The web report's stacks as one tree of labels, each path starting with a thread's name. A node
 * may also have a mark, and siblings may differ in that alone. In a listed function the mark is the
 * instruction, which lets the page add up a listing for any choice of samples. On a thread it is
 * an enum stack_root.
 */
#pragma once

#include "export/html/page.h"
#include "model/report/prefix_tree.h"

enum stack_root {
	ROOT_IS_THREAD_START,
	ROOT_IS_CUT,
	ROOT_IS_AS_RECORDED,
};

struct html_tree {
	struct html_page *page;
	const uint32_t *mark_of_location;
	struct prefix_tree nodes;
	struct prefix_tree pairs; /* Labels, and below each the marks that it comes with. */
	uint32_t *node_of_tally;
	struct label_path path;
};

/* *tree borrows both arguments. */
void html_tree_build(struct html_tree *tree, struct html_page *page,
		     const uint32_t *mark_of_location);
void html_tree_free(struct html_tree *tree);
/* The node for parent's path followed by this label, which is new if need be. */
uint32_t html_tree_child(struct html_tree *tree, uint32_t parent, uint32_t label, uint32_t mark);
/* The node that the tally's path starts with. */
uint32_t html_tree_thread(struct html_tree *tree, const struct tally *tally);
void html_tree_write(const struct html_tree *tree);
