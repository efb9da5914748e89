#include "model/call_tree.h"

/* A trace on its way down the tree. */
struct walker {
	const uint32_t *at;
	uint64_t period, samples;
};

/* How many sites all the walkers have in common from where they stand. */
static uint32_t shared_length(const struct walker *walkers, size_t count)
{
	const uint32_t *first = walkers[0].at;
	uint32_t length = 0;

	while (first[length] != PATH_END)
		length++;
	for (size_t i = 1; i < count && length > 1; i++) {
		uint32_t same = 1;

		while (same < length && walkers[i].at[same] == first[same])
			same++;
		length = same;
	}
	return length;
}

/* Steps the node's walkers past its sites, and sums them up by the site that comes next. */
static void find_children(struct call_tree *tree, struct call_node *node, struct walker *walkers)
{
	tree->new_children.count = 0;
	for (struct walker *walker = walkers; walker < walkers + node->walker_count; walker++) {
		struct call_node *child;
		uint32_t *number;

		walker->at += node->site_count;
		if (*walker->at == PATH_END) {
			node->own_period += walker->period;
			node->own_samples += walker->samples;
			continue;
		}
		number = &tree->child_by_site.items[*walker->at];
		if (!*number) {
			vector_push(&tree->new_children,
				    (struct call_node){ .sites = walker->at, .site_count = 1 });
			*number = (uint32_t)tree->new_children.count;
		}
		child = &tree->new_children.items[*number - 1];
		child->period += walker->period;
		child->samples += walker->samples;
		child->walker_count++;
	}
}

/* Gives each new child a stretch of the node's walkers. */
static void deal_walkers(struct call_tree *tree, const struct call_node *node,
			 const struct walker *walkers)
{
	struct walker *spare = tree->spare_walkers.items;
	uint32_t next = node->first_walker;

	memcpy(spare, walkers, node->walker_count * sizeof(*spare));
	vector_for_each(child, &tree->new_children) {
		child->first_walker = next;
		next += child->walker_count;
		child->walker_count = 0;
	}
	for (const struct walker *walker = spare; walker < spare + node->walker_count; walker++) {
		uint32_t number = tree->child_by_site.items[*walker->at];
		struct call_node *child;

		if (!number)
			continue;
		child = &tree->new_children.items[number - 1];
		tree->walkers.items[child->first_walker + child->walker_count++] = *walker;
	}
	vector_for_each(child, &tree->new_children)
		tree->child_by_site.items[child->sites[0]] = 0;
}

static int compare_nodes(const void *first, const void *second)
{
	const struct call_node *a = first, *b = second;

	return a->period != b->period ? COMPARE(b->period, a->period)
				      : COMPARE(a->sites[0], b->sites[0]);
}

void call_tree_open(struct call_tree *tree, struct call_node *node)
{
	struct walker *walkers;

	if (node->is_open)
		return;
	node->is_open = true;
	if (!node->walker_count)
		return;
	walkers = tree->walkers.items + node->first_walker;
	if (node != &tree->root)
		node->site_count = shared_length(walkers, node->walker_count);
	find_children(tree, node, walkers);
	if (!tree->new_children.count)
		return;
	deal_walkers(tree, node, walkers);
	vector_sort(&tree->new_children, compare_nodes);
	node->child_count = (uint32_t)tree->new_children.count;
	node->children = arena_copy(&tree->arena, tree->new_children.items,
				    node->child_count * sizeof(struct call_node));
}

void call_tree_plant(struct call_tree *tree, const struct histogram *histogram,
		     const struct row *row)
{
	const struct traces *traces = &histogram->traces;

	arena_free(&tree->arena);
	tree->histogram = histogram;
	tree->row = row;
	tree->root = (struct call_node){ .walker_count = row->occurrence_count };
	while (tree->child_by_site.count < traces->sites.count)
		vector_push(&tree->child_by_site, 0);
	vector_reserve(&tree->walkers, row->occurrence_count);
	vector_reserve(&tree->spare_walkers, row->occurrence_count);
	for (uint32_t i = 0; i < row->occurrence_count; i++) {
		const struct occurrence *occurrence = &row->occurrences[i];
		const struct trace *trace = traces->all.items[occurrence->trace];

		tree->walkers.items[i] =
			(struct walker){ traces->path_sites.items + occurrence->position,
					 trace->period, trace->samples };
		tree->root.period += trace->period;
		tree->root.samples += trace->samples;
	}
	call_tree_open(tree, &tree->root);
}

void call_tree_free(struct call_tree *tree)
{
	vector_free(&tree->walkers);
	vector_free(&tree->spare_walkers);
	vector_free(&tree->new_children);
	vector_free(&tree->child_by_site);
	arena_free(&tree->arena);
}
