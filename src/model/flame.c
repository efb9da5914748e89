#include "model/flame.h"

#include "base/sort.h"
#include "model/report/prefix_tree.h"

/* A thread is rare below this share, about a pixel. Those are merged if they reach the second. */
#define RARE_SHARE 0.001
#define MERGED_SHARE 0.01

struct thread_weight {
	uint64_t weight;
	bool is_merged;
};

struct own_weight {
	uint64_t now;
	double old;
};

struct flame_builder {
	struct flame *flame;
	struct prefix_tree tree;
	struct label_path path;
	VECTOR(struct own_weight) self; /* By node. */
	struct table threads;		/* Of struct thread_weight, by name; empty unless rare ones
					   are merged. */
	struct arena arena;
	const char *merged_name;
};

static void drop_inlined(const struct labels *labels, struct label_path *path)
{
	size_t kept = 0;

	vector_for_each(id, &path->ids) {
		if (labels->all.items[*id]->kind != LABEL_INLINED)
			path->ids.items[kept++] = *id;
	}
	path->ids.count = kept;
}

static bool is_counted(const struct flame_options *options, const struct tally *tally)
{
	return tally->event == options->event && !tally->is_filtered &&
	       (!options->accepts || options->accepts(options->context, tally));
}

static uint64_t weight_of(const struct flame_options *options, const struct tally *tally)
{
	return options->counts_samples ? tally->samples : tally->period;
}

/* Gives the weight of all. */
static uint64_t weigh_threads(struct flame_builder *builder, const struct profile *profile)
{
	const struct flame_options *options = &builder->flame->options;
	uint64_t total = 0;

	vector_for_each(tally, &profile->tallies) {
		uintptr_t name = (uintptr_t)profile->tasks.items[tally->task]->comm;
		struct thread_weight *thread = table_get(&builder->threads, name);

		if (!is_counted(options, tally))
			continue;
		if (!thread) {
			thread = ARENA_NEW(&builder->arena, struct thread_weight);
			table_put(&builder->threads, name, thread);
		}
		thread->weight += weight_of(options, tally);
		total += weight_of(options, tally);
	}
	return total;
}

static void merge_rare_threads(struct flame_builder *builder, const struct profile *profile)
{
	double total = (double)weigh_threads(builder, profile);
	AUTO_FREE char *name = NULL;
	uint64_t weight = 0;
	size_t count = 0;

	table_for_each(slot, &builder->threads) {
		struct thread_weight *thread = slot->item;

		thread->is_merged = (double)thread->weight < RARE_SHARE * total;
		weight += thread->is_merged ? thread->weight : 0;
		count += thread->is_merged;
	}
	if ((double)weight < MERGED_SHARE * total) {
		table_free(&builder->threads);
		return;
	}
	name = must_format("[%zu rare thread names]", count);
	builder->merged_name = arena_strdup(&builder->flame->labels.arena, name);
}

static const char *thread_name(const struct flame_builder *builder, const struct tally *tally)
{
	const char *name = builder->flame->labels.profile->tasks.items[tally->task]->comm;
	const struct thread_weight *thread = table_get(&builder->threads, (uintptr_t)name);

	return thread && thread->is_merged ? builder->merged_name : name;
}

/* Adds the builder's path, in the tally's thread. */
static void add_path(struct flame_builder *builder, const struct tally *tally,
		     struct own_weight weight)
{
	struct labels *labels = &builder->flame->labels;
	const struct flame_options *options = &builder->flame->options;
	const char *thread = thread_name(builder, tally);
	uint32_t node = PREFIX_ROOT;
	size_t depth;

	if (options->hides_inlined)
		drop_inlined(labels, &builder->path);
	depth = builder->path.ids.count;
	if (options->with_threads && !options->is_reversed)
		node = prefix_tree_child(&builder->tree, node, labels_add_thread(labels, thread));
	for (size_t i = 0; i < depth; i++)
		node = prefix_tree_child(
			&builder->tree, node,
			builder->path.ids.items[options->is_reversed ? depth - 1 - i : i]);
	if (options->with_threads && options->is_reversed)
		node = prefix_tree_child(&builder->tree, node, labels_add_thread(labels, thread));
	while (builder->self.count < builder->tree.nodes.count)
		vector_add(&builder->self);
	builder->self.items[node].now += weight.now;
	builder->self.items[node].old += weight.old;
	if (!labels->profile->events.items[tally->event]->is_thread_time)
		return;
	while (builder->flame->states.count < builder->tree.nodes.count)
		vector_add(&builder->flame->states);
	builder->flame->states.items[node].of[tally_state(labels->profile, tally)] += weight.now;
}

static void add_tally(struct flame_builder *builder, const struct tally *tally)
{
	const struct flame *flame = builder->flame;
	const struct baseline *baseline = flame->options.baseline;

	labels_of_stack(&flame->labels, tally->stack, &builder->path);
	add_path(builder, tally,
		 (struct own_weight){
			 weight_of(&flame->options, tally),
			 baseline ? baseline->weight_of_tally[tally -
							      flame->labels.profile->tallies.items]
				  : 0 });
}

static void add_vanished_stacks(struct flame_builder *builder, const struct baseline *baseline)
{
	struct labels *labels = &builder->flame->labels;

	vector_for_each(stack, &baseline->vanished) {
		baseline_label_stack(baseline, stack, labels, &builder->path);
		add_path(builder, &labels->profile->tallies.items[stack->tally],
			 (struct own_weight){ .old = stack->weight });
	}
}

static void make_nodes(const struct flame_builder *builder)
{
	struct flame *flame = builder->flame;
	uint32_t root_label = labels_add_thread(&flame->labels, "all");
	size_t count = builder->tree.nodes.count;
	struct flame_node *nodes = vector_reserve(&flame->nodes, count);

	flame->nodes.count = count;
	nodes[FLAME_ROOT] = (struct flame_node){ .label = flame->labels.all.items[root_label] };
	for (size_t i = 1; i < count; i++) {
		const struct prefix_node *prefix = &builder->tree.nodes.items[i];

		nodes[i] = (struct flame_node){ .label = flame->labels.all.items[prefix->key],
						.parent = prefix->parent,
						.depth = nodes[prefix->parent].depth + 1,
						.total = builder->self.items[i].now,
						.self = builder->self.items[i].now,
						.old_total = builder->self.items[i].old };
	}
	for (size_t i = count; --i;) {
		nodes[nodes[i].parent].total += nodes[i].total;
		nodes[nodes[i].parent].old_total += nodes[i].old_total;
	}
	for (size_t i = flame->states.count; i-- > 1;) {
		for (size_t state = 0; state < THREAD_STATE_COUNT; state++)
			flame->states.items[nodes[i].parent].of[state] +=
				flame->states.items[i].of[state];
	}
}

static int compare_labels(const void *left, const void *right)
{
	const struct label *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name) ?: COMPARE((*a)->id, (*b)->id);
}

/* Each label's place in the order of names, by id. The caller frees the result. */
static uint32_t *rank_labels(const struct labels *labels)
{
	size_t count = labels->all.count;
	AUTO_FREE struct label **sorted = must_zalloc(count, sizeof(struct label *));
	uint32_t *ranks = must_zalloc(count, sizeof(*ranks));

	memcpy(sorted, labels->all.items, count * sizeof(struct label *));
	qsort(sorted, count, sizeof(struct label *), compare_labels);
	for (size_t i = 0; i < count; i++)
		ranks[sorted[i]->id] = (uint32_t)i;
	return ranks;
}

static void link_children(struct flame *flame)
{
	struct flame_node *nodes = flame->nodes.items;
	size_t count = flame->nodes.count - 1;
	AUTO_FREE uint32_t *ranks = rank_labels(&flame->labels);
	AUTO_FREE uint64_t *order = must_zalloc(count, sizeof(*order)); /* Rank, then node. */

	for (size_t i = 1; i <= count; i++)
		order[i - 1] = (uint64_t)ranks[nodes[i].label->id] << 32 | i;
	sort_by_leading_u64(order, count, sizeof(*order));
	while (count--) {
		uint32_t child = (uint32_t)order[count];
		struct flame_node *parent = &nodes[nodes[child].parent];

		nodes[child].next_sibling = parent->first_child;
		parent->first_child = child;
	}
}

static void place_children(struct flame *flame)
{
	struct flame_node *nodes = flame->nodes.items;

	vector_for_each(parent, &flame->nodes) {
		uint64_t start = parent->start;

		for (uint32_t i = parent->first_child; i; i = nodes[i].next_sibling) {
			nodes[i].start = start;
			start += nodes[i].total;
		}
	}
}

struct flame *flame_build(const struct profile *profile, const struct flame_options *options)
{
	struct flame *flame = NEW(struct flame);
	struct flame_builder builder = { .flame = flame };

	flame->options = *options;
	labels_init(&flame->labels, profile, options->matching);
	prefix_tree_init(&builder.tree);
	if (options->with_threads && options->merges_rare_threads)
		merge_rare_threads(&builder, profile);
	vector_for_each(tally, &profile->tallies) {
		if (is_counted(options, tally))
			add_tally(&builder, tally);
	}
	if (options->baseline)
		add_vanished_stacks(&builder, options->baseline);
	make_nodes(&builder);
	prefix_tree_free(&builder.tree);
	vector_free(&builder.path.ids);
	vector_free(&builder.self);
	table_free(&builder.threads);
	arena_free(&builder.arena);
	link_children(flame);
	place_children(flame);
	return flame;
}

void flame_free(struct flame *flame)
{
	if (!flame)
		return;
	labels_free(&flame->labels);
	vector_free(&flame->nodes);
	vector_free(&flame->states);
	free(flame);
}

enum thread_state flame_main_wait(const struct flame *flame, uint32_t node)
{
	const struct flame_node *own = &flame->nodes.items[node];

	if (!flame->states.count || own->label->kind == LABEL_THREAD)
		return THREAD_NO_STATE;
	for (enum thread_state state = THREAD_RUNNABLE; state < THREAD_STATE_COUNT; state++) {
		if (flame->states.items[node].of[state] > own->total / 2)
			return state;
	}
	return THREAD_NO_STATE;
}

uint32_t flame_next(const struct flame *flame, uint32_t node, bool descends)
{
	const struct flame_node *nodes = flame->nodes.items;

	if (descends && nodes[node].first_child)
		return nodes[node].first_child;
	while (node != FLAME_ROOT && !nodes[node].next_sibling)
		node = nodes[node].parent;
	return nodes[node].next_sibling;
}
