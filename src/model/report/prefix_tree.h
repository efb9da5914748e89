/* Paths of numbers, with common beginnings stored once. Nodes are numbered as they are made. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

/* The empty path. It is its own parent, and every other node comes after its parent. */
#define PREFIX_ROOT 0

struct prefix_node {
	uint32_t parent, key;
	uint32_t recent_child; /* Saves the hash probe on the paths that most stacks take. */
};

struct prefix_tree {
	VECTOR(struct prefix_node) nodes;
	uint32_t *slots; /* A hash table of the nodes that a sibling has displaced as the recent
			    one. */
	size_t slot_count, used_slots;
};

void prefix_tree_init(struct prefix_tree *tree);
void prefix_tree_free(struct prefix_tree *tree);
/* For prefix_tree_child(). */
uint32_t prefix_tree_search(struct prefix_tree *tree, uint32_t parent, uint32_t key);

/* The node for parent's path followed by key, which is new if need be. */
static inline uint32_t prefix_tree_child(struct prefix_tree *tree, uint32_t parent, uint32_t key)
{
	uint32_t recent = tree->nodes.items[parent].recent_child;

	if (recent && tree->nodes.items[recent].key == key)
		return recent;
	return prefix_tree_search(tree, parent, key);
}
