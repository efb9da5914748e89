#include "model/report/prefix_tree.h"

#include "base/hash.h"

#define FIRST_SLOT_COUNT 1024

void prefix_tree_init(struct prefix_tree *tree)
{
	*tree = (struct prefix_tree){ .slots = must_zalloc(FIRST_SLOT_COUNT, sizeof(uint32_t)),
				      .slot_count = FIRST_SLOT_COUNT };
	vector_push(&tree->nodes, (struct prefix_node){ 0 });
}

void prefix_tree_free(struct prefix_tree *tree)
{
	vector_free(&tree->nodes);
	free(tree->slots);
}

/* The slot that holds this child, or the empty one where it belongs. */
static uint32_t *find_slot(const struct prefix_tree *tree, uint32_t parent, uint32_t key)
{
	for (size_t i = (size_t)hash_combine(parent, key);; i++) {
		uint32_t *slot = &tree->slots[i & (tree->slot_count - 1)];
		const struct prefix_node *node = &tree->nodes.items[*slot];

		if (!*slot || (node->parent == parent && node->key == key))
			return slot;
	}
}

static void index_node(struct prefix_tree *tree, uint32_t node)
{
	uint32_t *slot =
		find_slot(tree, tree->nodes.items[node].parent, tree->nodes.items[node].key);

	tree->used_slots += !*slot;
	*slot = node;
}

static void grow_slots(struct prefix_tree *tree)
{
	AUTO_FREE uint32_t *old = tree->slots;
	size_t old_count = tree->slot_count;

	tree->slot_count *= 4;
	tree->slots = must_zalloc_resident(tree->slot_count, sizeof(uint32_t));
	tree->used_slots = 0;
	for (size_t i = 0; i < old_count; i++) {
		if (old[i])
			index_node(tree, old[i]);
	}
}

uint32_t prefix_tree_search(struct prefix_tree *tree, uint32_t parent, uint32_t key)
{
	uint32_t displaced = tree->nodes.items[parent].recent_child, child = 0;

	if (displaced) {
		if (tree->used_slots * 2 >= tree->slot_count)
			grow_slots(tree);
		index_node(tree, displaced);
		child = *find_slot(tree, parent, key);
	}
	if (!child) {
		child = (uint32_t)tree->nodes.count;
		vector_push(&tree->nodes, (struct prefix_node){ parent, key, 0 });
	}
	tree->nodes.items[parent].recent_child = child;
	return child;
}
