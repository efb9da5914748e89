/* Takes out of each path what only one side could have seen. */
#include <math.h>

#include "model/compare/alignment.h"

/* With a lower sampling score, a function may be missing from one side by chance. */
#define ONE_SIDED_SCORE 2.0
/* The sides are cut alike unless their shares of cut stacks differ by more, and beyond noise. */
#define CUT_TOLERANCE 0.01
#define CUT_SCORE 2.0
/* Among many leaves and depths some seem uneven by chance, so all together must be so clearly. */
#define OVERALL_CUT_SCORE 3.0
/* With fewer samples on a side, a leaf's own stacks do not show where they get cut. */
#define SAMPLES_OF_COMMON_LEAF 30
#define UNCUT UINT32_MAX

static void find_one_sided_names(struct alignment *alignment)
{
	AUTO_FREE size_t *last_path = must_zalloc(alignment->names.count, sizeof(size_t));

	for (size_t i = 0; i < alignment->paths.count; i++) {
		const struct aligned_path *path = &alignment->paths.items[i];

		for (const uint32_t *id = path->recorded;
		     id < path->recorded + path->recorded_depth; id++) {
			if (last_path[*id] != i + 1)
				amount_add(&alignment->names.items[*id]->inclusive, &path->amount,
					   1);
			last_path[*id] = i + 1;
		}
	}
	vector_for_each(name, &alignment->names) {
		const struct amount *amount = &(*name)->inclusive;

		(*name)->is_one_sided =
			(amount->mean[SIDE_OLD] == 0 || amount->mean[SIDE_NEW] == 0) &&
			sampling_score(amount, alignment->grain) >= ONE_SIDED_SCORE;
	}
}

/* Whether both sides have the path's innermost function that is not the runtime's. */
static bool is_matched(const struct alignment *alignment, const struct aligned_path *path)
{
	const struct matched_name *name = alignment->names.items[path->recorded[0]];

	for (uint32_t i = 0; name->is_runtime && i < path->recorded_depth; i++) {
		if (!alignment->names.items[path->recorded[i]]->is_runtime)
			name = alignment->names.items[path->recorded[i]];
	}
	return name->functions[SIDE_OLD] && name->functions[SIDE_NEW];
}

static void measure_matching(struct alignment *alignment)
{
	struct amount matched = { 0 };

	vector_for_each(path, &alignment->paths)
		amount_add(&matched, &path->amount, is_matched(alignment, path));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double total = alignment->total.mean[side];

		alignment->matched_share =
			MAX(alignment->matched_share, total > 0 ? matched.mean[side] / total : 1);
	}
}

/* The frames that start a thread differ with the C library, the architecture and the unwinder. */
static uint32_t depth_within_entry(const struct alignment *alignment, const uint32_t *ids,
				   uint32_t depth)
{
	for (uint32_t inner = depth; inner; inner--) {
		if (!alignment->names.items[ids[inner - 1]]->is_runtime)
			return inner;
	}
	return depth;
}

/* A repeat is dropped because parts of a function, such as "f.cold", come to the name of the whole.
 */
static void list_shared_names(struct alignment *alignment, struct aligned_path *path)
{
	path->shared = arena_alloc(&alignment->arena, path->recorded_depth * sizeof(uint32_t));
	for (uint32_t i = 0,
		      end = depth_within_entry(alignment, path->recorded, path->recorded_depth);
	     i < end; i++) {
		uint32_t id = path->recorded[i];

		if (!alignment->names.items[id]->is_one_sided &&
		    (!path->depth || path->shared[path->depth - 1] != id))
			path->shared[path->depth++] = id;
	}
	if (!path->depth)
		path->shared[path->depth++] = UNSHARED_NAME;
}

struct cut_path {
	uint32_t leaf, depth;
	const struct amount *amount;
};

struct cut_paths {
	VECTOR(struct cut_path) all;
};

/*
 * A path counts as cut if its outermost function has a caller in some other path. That also covers
 * chains that the recorder walked, which do not say why they end.
 */
static struct cut_paths find_cut_paths(const struct alignment *alignment)
{
	AUTO_FREE bool *has_caller = must_zalloc(alignment->names.count, sizeof(bool));
	struct cut_paths cuts = { 0 };

	vector_for_each(path, &alignment->paths) {
		for (uint32_t i = 0; i + 1 < path->depth; i++)
			has_caller[path->shared[i]] = true;
	}
	vector_for_each(path, &alignment->paths) {
		if (has_caller[path->shared[path->depth - 1]])
			vector_push(&cuts.all, (struct cut_path){ path->shared[0], path->depth,
								  &path->amount });
	}
	return cuts;
}

static int compare_depths(const void *a, const void *b)
{
	const struct cut_path *x = a, *y = b;

	return COMPARE(x->depth, y->depth) ?: COMPARE(x->amount, y->amount);
}

static int compare_leaves(const void *a, const void *b)
{
	const struct cut_path *x = a, *y = b;

	return COMPARE(x->leaf, y->leaf) ?: compare_depths(a, b);
}

/* Some leaves whose stacks are judged together. */
struct leaf_pool {
	const struct amount *leaves; /* Of all leaves, by name. */
	struct grain grain;
	double overlap; /* The sum of overlap_of() over the pool's own. */
};

static double samples_on(const struct amount *amount, enum side side, struct grain grain)
{
	return amount->mean[side] / grain.of[side];
}

static double samples_of_both(const struct amount *amount, struct grain grain)
{
	return samples_on(amount, SIDE_OLD, grain) + samples_on(amount, SIDE_NEW, grain);
}

/* The chance that a sample of the leaf is the new side's. */
static double new_share_of(const struct amount *leaf, struct grain grain)
{
	return leaf->mean[SIDE_NEW] > 0
		       ? samples_on(leaf, SIDE_NEW, grain) / samples_of_both(leaf, grain)
		       : 0;
}

/* The variance of how many of these samples of a leaf are the new side's. */
static double overlap_of(const struct amount *part, const struct amount *leaf, struct grain grain)
{
	double share = new_share_of(leaf, grain);

	return samples_of_both(part, grain) * share * (1 - share);
}

/*
 * The least depth by which one side has lost more stacks than the other. cuts is in order of depth.
 * Each is held against its own leaf, as in the Mantel-Haenszel test: that code whose stacks are
 * always cut takes longer on one side does not make the cutting uneven.
 */
static uint32_t find_even_depth(const struct cut_path *cuts, size_t count,
				const struct leaf_pool *pool, double least_score)
{
	struct grain grain = pool->grain;
	double excess = 0, variance = 0;

	for (size_t i = 0; i < count; i++) {
		const struct amount *cut = cuts[i].amount, *leaf = &pool->leaves[cuts[i].leaf];

		excess += samples_on(cut, SIDE_NEW, grain) -
			  samples_of_both(cut, grain) * new_share_of(leaf, grain);
		variance += overlap_of(cut, leaf, grain);
		if ((i + 1 == count || cuts[i + 1].depth != cuts[i].depth) &&
		    fabs(excess) > CUT_TOLERANCE * pool->overlap &&
		    fabs(excess) - HALF_A_SAMPLE > least_score * sqrt(variance))
			return cuts[i].depth;
	}
	return UNCUT;
}

static bool is_common(const struct amount *leaf, struct grain grain)
{
	return leaf->mean[SIDE_OLD] >= SAMPLES_OF_COMMON_LEAF * grain.of[SIDE_OLD] &&
	       leaf->mean[SIDE_NEW] >= SAMPLES_OF_COMMON_LEAF * grain.of[SIDE_NEW];
}

/*
 * By the name of the leaf: how many frames both sides have. Leaves with too few samples to tell are
 * judged together. The caller frees the result.
 */
static uint32_t *find_depth_limits(const struct alignment *alignment, struct cut_paths *cuts,
				   const struct amount *leaves)
{
	uint32_t *limits = must_zalloc(alignment->names.count, sizeof(*limits)), limit_of_rare;
	struct leaf_pool rare = { .leaves = leaves, .grain = alignment->grain }, one = rare;
	struct cut_paths rare_cuts = { 0 };
	size_t next = 0;

	vector_sort(&cuts->all, compare_leaves);
	for (uint32_t leaf = 0; leaf < alignment->names.count; leaf++) {
		size_t first = next;

		while (next < cuts->all.count && cuts->all.items[next].leaf == leaf)
			next++;
		one.overlap = overlap_of(&leaves[leaf], &leaves[leaf], one.grain);
		limits[leaf] =
			find_even_depth(cuts->all.items + first, next - first, &one, CUT_SCORE);
		if (limits[leaf] != UNCUT || is_common(&leaves[leaf], alignment->grain))
			continue;
		limits[leaf] = 0;
		rare.overlap += one.overlap;
		for (size_t i = first; i < next; i++)
			vector_push(&rare_cuts.all, cuts->all.items[i]);
	}
	vector_sort(&rare_cuts.all, compare_depths);
	limit_of_rare = find_even_depth(rare_cuts.all.items, rare_cuts.all.count, &rare, CUT_SCORE);
	for (uint32_t leaf = 0; leaf < alignment->names.count; leaf++)
		limits[leaf] = limits[leaf] ?: limit_of_rare;
	vector_free(&rare_cuts.all);
	return limits;
}

/* Where one side's stacks are cut, the other's are cut to match, so no caller seems to change. */
static void cut_evenly(struct alignment *alignment)
{
	AUTO_FREE struct amount *leaves = must_zalloc(alignment->names.count, sizeof(*leaves));
	struct leaf_pool all = { .leaves = leaves, .grain = alignment->grain };
	struct cut_paths cuts = find_cut_paths(alignment);
	const struct amount *total = &alignment->total;
	AUTO_FREE uint32_t *limits = NULL;

	vector_for_each(path, &alignment->paths)
		amount_add(&leaves[path->shared[0]], &path->amount, 1);
	for (size_t leaf = 0; leaf < alignment->names.count; leaf++)
		all.overlap += overlap_of(&leaves[leaf], &leaves[leaf], all.grain);
	vector_sort(&cuts.all, compare_depths);
	if (find_even_depth(cuts.all.items, cuts.all.count, &all, OVERALL_CUT_SCORE) != UNCUT)
		limits = find_depth_limits(alignment, &cuts, leaves);
	vector_for_each(path, &alignment->paths) {
		if (!limits || path->depth <= limits[path->shared[0]])
			continue;
		path->depth = limits[path->shared[0]];
		alignment->shortened_share +=
			(path->amount.mean[SIDE_OLD] / total->mean[SIDE_OLD] +
			 path->amount.mean[SIDE_NEW] / total->mean[SIDE_NEW]) /
			2;
	}
	vector_free(&cuts.all);
}

void alignment_find_shared(struct alignment *alignment)
{
	find_one_sided_names(alignment);
	measure_matching(alignment);
	vector_for_each(path, &alignment->paths)
		list_shared_names(alignment, path);
	alignment_skip_callers(alignment);
	cut_evenly(alignment);
}
