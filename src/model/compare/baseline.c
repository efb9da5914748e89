#include "model/compare/baseline.h"

#include "model/report/prefix_tree.h"

#define LARGE_SHARE 0.1 /* Of the smaller total. */
/* The ratios up to which two weights count as the same. */
#define EQUAL_TOTALS 1.05
#define EQUAL_FUNCTIONS 1.2

/* The paths that have the same shared names, which are a node of the tree of those. */
struct path_group {
	struct amount amount;
	double unchanged; /* What its paths have on both sides, each by itself. */
	uint32_t example; /* 1 + a path of the new side that passes through the node, or 0. */
};

struct projector {
	const struct alignment *alignment;
	struct prefix_tree tree;
	VECTOR(struct path_group) groups; /* By node. */
	uint32_t *node_of_path, *tally_of_path;
};

static bool is_about_equal(const double mean[SIDE_COUNT], double ratio)
{
	return MAX(mean[SIDE_OLD], mean[SIDE_NEW]) <= MIN(mean[SIDE_OLD], mean[SIDE_NEW]) * ratio;
}

static const char *machine_of(const struct aligned_side *side)
{
	return side->input.profile->events.items[side->input.event]->machine ?: "";
}

bool alignment_suits_weights(const struct alignment *alignment)
{
	const double *totals = alignment->total.mean;

	if (is_about_equal(totals, EQUAL_TOTALS) ||
	    !string_equals(machine_of(&alignment->sides[SIDE_OLD]),
			   machine_of(&alignment->sides[SIDE_NEW])))
		return false;
	vector_for_each(name, &alignment->names) {
		const double *mean = (*name)->inclusive.mean;

		if (mean[SIDE_OLD] > LARGE_SHARE * MIN(totals[SIDE_OLD], totals[SIDE_NEW]) &&
		    is_about_equal(mean, EQUAL_FUNCTIONS))
			return true;
	}
	return false;
}

static void group_path(struct projector *projector, uint32_t index, double old_scale)
{
	const struct aligned_path *path = &projector->alignment->paths.items[index];
	struct amount amount = path->amount;
	struct path_group *group;
	uint32_t node = PREFIX_ROOT;

	amount.mean[SIDE_OLD] *= old_scale;
	for (uint32_t i = path->depth;;
	     node = prefix_tree_child(&projector->tree, node, path->shared[--i])) {
		group = node < projector->groups.count ? &projector->groups.items[node]
						       : vector_add(&projector->groups);
		if (!group->example && amount.mean[SIDE_NEW] > 0)
			group->example = index + 1;
		if (!i)
			break;
	}
	amount_add(&group->amount, &amount, 1);
	group->unchanged += MIN(amount.mean[SIDE_OLD], amount.mean[SIDE_NEW]);
	projector->node_of_path[index] = node;
}

/*
 * A path keeps what it has on both sides. The rest of its group's old weight first makes up for
 * what its paths have gained, as a function that is no longer inlined has, and is then shared out.
 */
static double old_weight_of(const struct aligned_path *path, const struct path_group *group,
			    double old_scale)
{
	double now = path->amount.mean[SIDE_NEW],
	       unchanged = MIN(path->amount.mean[SIDE_OLD] * old_scale, now);
	double left = group->amount.mean[SIDE_OLD] - group->unchanged;
	double gained = group->amount.mean[SIDE_NEW] - group->unchanged;

	if (left >= gained)
		return now + (left - gained) * now / group->amount.mean[SIDE_NEW];
	return unchanged + (now - unchanged) * left / gained;
}

/* How many of the recorded frames lie from the outermost down to this shared name. */
static uint32_t recorded_depth_at(const struct aligned_path *path, uint32_t position)
{
	uint32_t next = 0;

	for (uint32_t i = 0; i < path->recorded_depth; i++) {
		if (path->recorded[i] == path->shared[next] && next++ == position)
			return path->recorded_depth - i;
	}
	return 0;
}

static void add_vanished(const struct projector *projector, uint32_t index, double weight,
			 struct baseline *baseline)
{
	const struct aligned_path *paths = projector->alignment->paths.items;
	struct vanished_stack stack = { .path = index, .weight = weight };
	uint32_t node = projector->node_of_path[index], example;

	for (; !projector->groups.items[node].example; stack.own_depth++)
		node = projector->tree.nodes.items[node].parent;
	example = projector->groups.items[node].example - 1;
	stack.tally = projector->tally_of_path[example];
	if (node != PREFIX_ROOT)
		stack.borrowed_depth = recorded_depth_at(
			&paths[example],
			paths[example].depth - (paths[index].depth - stack.own_depth));
	vector_push(&baseline->vanished, stack);
}

static void project(struct projector *projector, double old_scale, struct baseline *baseline)
{
	const struct alignment *alignment = projector->alignment;
	const struct aligned_side *side = &alignment->sides[SIDE_NEW];
	double runs = (double)alignment->run_counts[SIDE_NEW];

	for (uint32_t i = 0; i < alignment->paths.count; i++)
		group_path(projector, i, old_scale);
	for (uint32_t i = 0; i < side->input.profile->tallies.count; i++) {
		uint32_t index = side->path_of_tally[i];
		const struct aligned_path *path;

		if (index == NO_PATH)
			continue;
		path = &alignment->paths.items[index];
		projector->tally_of_path[index] = i;
		baseline->weight_of_tally[i] =
			runs * side->weight_of_tally[i] / path->amount.mean[SIDE_NEW] *
			old_weight_of(path,
				      &projector->groups.items[projector->node_of_path[index]],
				      old_scale);
	}
	for (uint32_t i = 0; i < alignment->paths.count; i++) {
		if (projector->groups.items[projector->node_of_path[i]].amount.mean[SIDE_NEW] == 0)
			add_vanished(projector, i,
				     runs * old_scale *
					     alignment->paths.items[i].amount.mean[SIDE_OLD],
				     baseline);
	}
}

void baseline_make(const struct alignment *alignment, bool is_relative, struct baseline *out)
{
	const double *totals = alignment->total.mean;
	AUTO_FREE uint32_t *node_of_path = must_zalloc(alignment->paths.count, sizeof(uint32_t));
	AUTO_FREE uint32_t *tally_of_path = must_zalloc(alignment->paths.count, sizeof(uint32_t));
	struct projector projector = { alignment, .node_of_path = node_of_path,
				       .tally_of_path = tally_of_path };
	double old_scale = is_relative && totals[SIDE_OLD] > 0 && totals[SIDE_NEW] > 0
				   ? totals[SIDE_NEW] / totals[SIDE_OLD]
				   : 1;

	*out = (struct baseline){
		.alignment = alignment,
		.is_relative = is_relative,
		.scale = 1 / (old_scale * (double)alignment->run_counts[SIDE_NEW]),
		.weight_of_tally = must_zalloc(
			alignment->sides[SIDE_NEW].input.profile->tallies.count, sizeof(double)),
	};
	if (totals[SIDE_NEW] == 0)
		return;
	prefix_tree_init(&projector.tree);
	project(&projector, old_scale, out);
	prefix_tree_free(&projector.tree);
	vector_free(&projector.groups);
}

void baseline_free(struct baseline *baseline)
{
	free(baseline->weight_of_tally);
	vector_free(&baseline->vanished);
}

void baseline_label_stack(const struct baseline *baseline, const struct vanished_stack *stack,
			  struct labels *labels, struct label_path *path)
{
	const struct alignment *alignment = baseline->alignment;

	labels_of_stack(labels, labels->profile->tallies.items[stack->tally].stack, path);
	path->ids.count = stack->borrowed_depth;
	for (uint32_t i = stack->own_depth; i--;) {
		const struct matched_name *name =
			alignment->names.items[alignment->paths.items[stack->path].shared[i]];
		const struct function *function = name->functions[SIDE_NEW];

		vector_push(&path->ids, function ? labels->of_function[function->id]
						 : labels_add_absent(labels, name->text));
	}
}
