/*
 * A walk by frame pointers misses the caller of a function that has no frame. Where only one side
 * was walked that way, the other side's paths lose the same callers, so that none seems to change.
 */
#include "base/stack_end.h"
#include "model/compare/alignment.h"

/* With what is inlined into them, and the frames of a library that has no frame pointers. */
#define MOST_SKIPPED_NAMES 24

static bool is_walked_by_recorder(const struct aligned_side *side)
{
	const struct profile *profile = side->input.profile;
	uint64_t samples = 0;

	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];

		if (side->path_of_tally[i] != NO_PATH &&
		    profile->stacks.items[tally->stack]->end == STACK_AS_RECORDED)
			samples += tally->samples;
	}
	return samples > side->samples / 2;
}

static uint64_t call_key(uint32_t callee, uint32_t caller)
{
	return (uint64_t)callee << 32 | caller;
}

/* The position of the nearest caller that the walked side has straight above this function. */
static uint32_t find_seen_caller(const struct table *calls, const struct aligned_path *path,
				 uint32_t at)
{
	for (uint32_t i = at + 1; i < path->depth && i <= at + 1 + MOST_SKIPPED_NAMES; i++) {
		if (table_get(calls, call_key(path->shared[at], path->shared[i])))
			return i;
	}
	return at + 1;
}

/* The walked side may have skipped such a caller every time, so it is not known to be new or gone.
 */
static void excuse_callers(struct alignment *alignment, enum side walked)
{
	struct matched_name **names = alignment->names.items;

	vector_for_each(path, &alignment->paths) {
		for (uint32_t i = 1; path->amount.mean[walked] == 0 && i < path->recorded_depth;
		     i++) {
			if (names[path->recorded[i - 1]]->inclusive.mean[walked] > 0)
				names[path->recorded[i]]->is_one_sided = false;
		}
	}
}

void alignment_skip_callers(struct alignment *alignment)
{
	enum side walked = is_walked_by_recorder(&alignment->sides[SIDE_OLD]) ? SIDE_OLD : SIDE_NEW;
	struct table calls = { 0 };

	if (is_walked_by_recorder(&alignment->sides[SIDE_NEW]) != (walked == SIDE_NEW))
		return;
	vector_for_each(path, &alignment->paths) {
		for (uint32_t i = 1; path->amount.mean[walked] > 0 && i < path->depth; i++) {
			uint64_t key = call_key(path->shared[i - 1], path->shared[i]);

			if (!table_get(&calls, key))
				table_put(&calls, key, path);
		}
	}
	vector_for_each(path, &alignment->paths) {
		uint32_t kept = 0;

		for (uint32_t at = 0; at < path->depth; at = find_seen_caller(&calls, path, at))
			path->shared[kept++] = path->shared[at];
		alignment->has_skipped_callers |= kept < path->depth;
		path->depth = kept;
	}
	excuse_callers(alignment, walked);
	table_free(&calls);
}
