/*
 * Most forks split a few stacks off a heavy line. So a node's walkers are compared once with the
 * first of them, the guide, and ordered by how long they stay with it. Each fork along the guide's
 * path then costs only the walkers that leave there.
 */
#include "model/report/call_tree.h"

#include "base/prefetch.h"

#define PREFETCH_DISTANCE 8

/* A path tally on its way down the tree. It is small, as it is moved at each fork. */
struct walker {
	struct occurrence at;
	uint32_t agreement; /* How many sites from there on are the guide's too. */
	union {
		uint32_t next; /* The site that follows those. */
		uint32_t
			child; /* From find_children() on: 1 + the new child that it joins, or 0. */
	};
};

static inline uint32_t count_agreement(const uint32_t *guide, uint32_t length,
				       const uint32_t *other)
{
	uint32_t count = 0;

	while (count + PATH_BLOCK <= length &&
	       memcmp(guide + count, other + count, PATH_BLOCK * sizeof(*guide)) == 0)
		count += PATH_BLOCK;
	while (count < length && guide[count] == other[count])
		count++;
	return count;
}

/* A stable counting sort, longest first, so the guide stays in front. */
static void order_by_agreement(struct call_tree *tree, struct walker *walkers, size_t count)
{
	const uint32_t *sites = tree->histogram->paths.path_sites;
	const uint32_t *guide = sites + walkers[0].at.position;
	uint32_t length = path_length(guide), next = 0, *starts;
	struct walker *spare = tree->spare_walkers.items;

	vector_reserve(&tree->bucket_starts, (size_t)length + 1);
	starts = memset(tree->bucket_starts.items, 0, ((size_t)length + 1) * sizeof(*starts));
	for (size_t i = 0; i < count; i++) {
		const uint32_t *own = sites + walkers[i].at.position;
		uint32_t agreement = count_agreement(guide, length, own);

		if (i + PREFETCH_DISTANCE < count)
			prefetch(sites + walkers[i + PREFETCH_DISTANCE].at.position);
		spare[i] = (struct walker){ walkers[i].at, agreement, .next = own[agreement] };
		starts[length - agreement]++;
	}
	for (size_t i = 0; i <= length; i++) {
		uint32_t size = starts[i];

		starts[i] = next;
		next += size;
	}
	for (size_t i = 0; i < count; i++)
		walkers[starts[length - spare[i].agreement]++] = spare[i];
}

/*
 * Steps the walkers to where they leave the guide, and sums them up by the site that is next. They
 * move to the spare ones.
 */
static void find_children(struct call_tree *tree, struct call_node *node,
			  const struct walker *walkers, size_t count)
{
	const struct histogram *histogram = tree->histogram;

	tree->new_children.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct occurrence at = { walkers[i].at.path_tally,
					 walkers[i].at.position + walkers[i].agreement };
		struct weight weight = histogram->weights[at.path_tally];
		uint32_t *number = &tree->child_by_site.items[walkers[i].next];

		if (walkers[i].next == PATH_END) {
			node->own_period += weight.period;
			node->own_samples += weight.samples;
		} else if (!*number) {
			vector_push(&tree->new_children,
				    (struct call_node){ weight.period, weight.samples,
							histogram->paths.path_sites + at.position,
							.site_count = 1, .walker_count = 1 });
			*number = (uint32_t)tree->new_children.count;
		} else {
			struct call_node *child = &tree->new_children.items[*number - 1];

			child->period += weight.period;
			child->samples += weight.samples;
			child->walker_count++;
		}
		tree->spare_walkers.items[i] = (struct walker){ at, .child = *number };
	}
}

/* Gives each new child a stretch of the walkers from first on, and fills it from the spare ones. */
static void deal_walkers(struct call_tree *tree, uint32_t first, size_t count)
{
	const struct walker *spare = tree->spare_walkers.items;
	struct walker *walkers = tree->walkers.items;
	uint32_t *starts;

	vector_reserve(&tree->bucket_starts, tree->new_children.count + 1);
	starts = tree->bucket_starts.items;
	for (size_t i = 0; i < tree->new_children.count; i++) {
		struct call_node *child = &tree->new_children.items[i];

		starts[i + 1] = child->first_walker = first;
		first += child->walker_count;
		tree->child_by_site.items[child->sites[0]] = 0;
	}
	starts[0] = first; /* Those that have ended. */
	for (size_t i = 0; i < count; i++)
		walkers[starts[spare[i].child]++] = spare[i];
}

/* The guide's child needs no summing: it has whatever the node and its other children do not. */
static void add_guided_child(struct call_tree *tree, const struct call_node *node,
			     uint32_t walker_count)
{
	struct call_node guided = { .period = node->period - node->own_period,
				    .samples = node->samples - node->own_samples,
				    .sites = node->sites + node->site_count,
				    .site_count = 1,
				    .first_walker = node->first_walker,
				    .walker_count = walker_count,
				    .guided_sites = node->guided_sites + node->site_count };

	vector_for_each(child, &tree->new_children) {
		guided.period -= child->period;
		guided.samples -= child->samples;
	}
	vector_push(&tree->new_children, guided);
}

static int compare_nodes(const void *first, const void *second)
{
	const struct call_node *a = first, *b = second;

	return a->period != b->period ? COMPARE(b->period, a->period)
				      : COMPARE(a->sites[0], b->sites[0]);
}

/* Before the walkers move on, each stands at the start of its guide's stretch. */
static void sum_branches(struct call_tree *tree, struct call_node *node,
			 const struct walker *walkers)
{
	const struct path_table *paths = &tree->histogram->paths;

	node->branches = arena_alloc(&tree->arena, node->site_count * sizeof(struct site_branches));
	for (uint32_t i = 0; i < node->walker_count; i++) {
		const struct path_tally *path_tally =
			paths->tallies.items[walkers[i].at.path_tally];
		uint32_t position = walkers[i].at.position - path_tally->path;

		history_add_sites(paths, path_tally, position + node->guided_sites,
				  node->site_count, node->branches);
	}
}

void call_tree_open(struct call_tree *tree, struct call_node *node)
{
	uint32_t staying = node->walker_count, fork;
	bool is_root = node == &tree->root;
	struct walker *walkers;

	if (node->is_open)
		return;
	node->is_open = true;
	if (!node->walker_count)
		return;
	walkers = tree->walkers.items + node->first_walker;
	if (!is_root && !node->guided_sites) {
		node->sites = tree->histogram->paths.path_sites + walkers[0].at.position;
		order_by_agreement(tree, walkers, node->walker_count);
	}
	fork = walkers[staying - 1].agreement;
	node->site_count = fork - node->guided_sites;
	if (tree->histogram->profile->holds_history && !is_root)
		sum_branches(tree, node, walkers);
	while (staying && walkers[staying - 1].agreement == fork)
		staying--;
	find_children(tree, node, walkers + staying, node->walker_count - staying);
	deal_walkers(tree, node->first_walker + staying, node->walker_count - staying);
	if (staying)
		add_guided_child(tree, node, staying);
	if (!tree->new_children.count)
		return;
	vector_sort(&tree->new_children, compare_nodes);
	node->child_count = (uint32_t)tree->new_children.count;
	node->children = arena_copy(&tree->arena, tree->new_children.items,
				    node->child_count * sizeof(struct call_node));
}

void call_tree_plant(struct call_tree *tree, const struct histogram *histogram,
		     const struct row *row)
{
	const struct path_table *paths = &histogram->paths;

	arena_free(&tree->arena);
	tree->histogram = histogram;
	tree->row = row;
	tree->root = (struct call_node){ .walker_count = row->occurrence_count };
	while (tree->child_by_site.count < paths->sites.count)
		vector_push(&tree->child_by_site, 0);
	vector_reserve(&tree->walkers, row->occurrence_count);
	vector_reserve(&tree->spare_walkers, row->occurrence_count);
	for (uint32_t i = 0; i < row->occurrence_count; i++) {
		struct occurrence at = row->occurrences[i];

		tree->walkers.items[i] =
			(struct walker){ at, .next = paths->path_sites[at.position] };
		tree->root.period += histogram->weights[at.path_tally].period;
		tree->root.samples += histogram->weights[at.path_tally].samples;
	}
	call_tree_open(tree, &tree->root);
}

void call_tree_free(struct call_tree *tree)
{
	vector_free(&tree->walkers);
	vector_free(&tree->spare_walkers);
	vector_free(&tree->new_children);
	vector_free(&tree->child_by_site);
	vector_free(&tree->bucket_starts);
	arena_free(&tree->arena);
}
