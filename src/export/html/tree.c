#include "export/html/tree.h"

/* A node's key is twice its label, or twice its pair of a label and a mark, plus this. */
#define IS_PAIR 1

uint32_t html_tree_child(struct html_tree *tree, uint32_t parent, uint32_t label, uint32_t mark)
{
	uint32_t key = 2 * label;

	if (mark) {
		uint32_t of_label = prefix_tree_child(&tree->pairs, PREFIX_ROOT, label);

		key = 2 * prefix_tree_child(&tree->pairs, of_label, mark) + IS_PAIR;
	}
	return prefix_tree_child(&tree->nodes, parent, key);
}

static enum stack_root root_of(const struct stack *stack)
{
	if (stack->end == STACK_WHOLE || stack->end == STACK_MAY_SKIP_FRAMES)
		return ROOT_IS_THREAD_START;
	return stack->end == STACK_AS_RECORDED ? ROOT_IS_AS_RECORDED : ROOT_IS_CUT;
}

uint32_t html_tree_thread(struct html_tree *tree, const struct tally *tally)
{
	const struct profile *profile = tree->page->profile;
	uint32_t label =
		labels_add_thread(&tree->page->labels, profile->tasks.items[tally->task]->comm);

	return html_tree_child(tree, PREFIX_ROOT, label,
			       root_of(profile->stacks.items[tally->stack]));
}

/* Only a location's innermost level is marked, so that inlined calls do not splinter the tree. */
static uint32_t add_tally(struct html_tree *tree, const struct tally *tally)
{
	const struct profile *profile = tree->page->profile;
	const struct stack *stack = profile->stacks.items[tally->stack];
	struct labels *labels = &tree->page->labels;
	uint32_t node = html_tree_thread(tree, tally);
	const uint32_t *label;

	labels_of_stack(labels, tally->stack, &tree->path);
	label = tree->path.ids.items;
	for (uint32_t i = stack->depth; i--;) {
		uint32_t mark = tree->mark_of_location[i ? stack->locations[i] : tally->leaf];

		for (uint32_t level = profile->locations.items[stack->locations[i]].level_count;
		     level--;)
			node = html_tree_child(tree, node, *label++, level ? 0 : mark);
	}
	return node;
}

void html_tree_build(struct html_tree *tree, struct html_page *page,
		     const uint32_t *mark_of_location)
{
	const struct profile *profile = page->profile;

	*tree = (struct html_tree){ page, mark_of_location,
				    .node_of_tally =
					    must_zalloc(profile->tallies.count, sizeof(uint32_t)) };
	prefix_tree_init(&tree->nodes);
	prefix_tree_init(&tree->pairs);
	for (size_t i = 0; i < profile->tallies.count; i++) {
		if (html_exports(page, &profile->tallies.items[i]))
			tree->node_of_tally[i] = add_tally(tree, &profile->tallies.items[i]);
	}
}

void html_tree_free(struct html_tree *tree)
{
	prefix_tree_free(&tree->nodes);
	prefix_tree_free(&tree->pairs);
	vector_free(&tree->path.ids);
	free(tree->node_of_tally);
}

/* For each node but the root: how far back its parent is, and its label; then apart, its mark. */
void html_tree_write(const struct html_tree *tree)
{
	const struct prefix_node *nodes = tree->nodes.nodes.items, *pairs = tree->pairs.nodes.items;
	struct json *json = &tree->page->json;

	json_open(json_key(json, "tree"), '[');
	for (size_t i = 1; i < tree->nodes.nodes.count; i++) {
		uint32_t key = nodes[i].key;

		json_unsigned(json, i - nodes[i].parent);
		json_unsigned(json, key & IS_PAIR ? pairs[pairs[key / 2].parent].key : key / 2);
	}
	json_close(json, ']');
	json_open(json_key(json, "marks"), '[');
	for (size_t i = 1; i < tree->nodes.nodes.count; i++)
		json_unsigned(json, nodes[i].key & IS_PAIR ? pairs[nodes[i].key / 2].key : 0);
	json_close(json, ']');
}
