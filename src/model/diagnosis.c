#include "model/diagnosis.h"

#include "unwind/chain.h"

#define DEEPEST_CHAIN 4096 /* The largest power of two of entries that fits in a record. */

/* The samples that have some fault in one binary. */
struct faults {
	uint64_t unnamed, astray;
	const struct tally *last_unnamed;
};

/* Adds nothing for a defect that affects no sample. */
static void count_defect(struct diagnosis *diagnosis, enum defect_kind kind, struct binary *binary,
			 uint64_t samples)
{
	if (samples)
		vector_push(&diagnosis->defects, (struct defect){ .kind = kind,
								  .binary = binary,
								  .code = binary,
								  .samples = samples });
}

/* Such a frame is no caller: it is where the thread entered the kernel. */
static bool follows_kernel(const struct profile *profile, const struct stack *stack, uint32_t index)
{
	return binary_kind_is_kernel(
		profile->locations.items[stack->locations[index - 1]].binary->kind);
}

/* Waits that come beside the recording's events repeat the stacks of those. */
static bool is_examined(const struct profile *profile, const struct tally *tally)
{
	return !tally->is_filtered && !profile->events.items[tally->event]->repeats_others;
}

static void count_names(const struct profile *profile, struct diagnosis *diagnosis,
			struct faults *faults)
{
	vector_for_each(tally, &profile->tallies) {
		const struct stack *stack = profile->stacks.items[tally->stack];

		for (uint32_t i = 0; i < stack->depth && is_examined(profile, tally); i++) {
			const struct location *location =
				&profile->locations.items[stack->locations[i]];
			const struct function *function = location_real_level(location)->function;
			struct faults *count = &faults[location->binary->mapped_index];

			diagnosis->counts.frames += tally->samples;
			if (function->name && !function->is_found) {
				diagnosis->counts.named_frames += tally->samples;
			} else if (count->last_unnamed != tally &&
				   (!i || !location->is_false_caller ||
				    follows_kernel(profile, stack, i))) {
				count->unnamed += tally->samples;
				count->last_unnamed = tally;
			}
		}
	}
}

static void examine_binary(struct diagnosis *diagnosis, struct binary *binary,
			   const struct binary_census *counts, const struct faults *faults)
{
	enum binary_status status = binary_status(binary);
	const char *remedy;
	AUTO_FREE char *doubt = binary_doubt(binary, &remedy);

	count_defect(diagnosis, DEFECT_FALSE_FRAMES, binary, faults->astray);
	/* Whatever else seems wrong with such a file follows from that. */
	if (doubt) {
		count_defect(diagnosis, DEFECT_DOUBTFUL_BINARY, binary, counts->samples);
		return;
	}
	if (status != BINARY_FOUND)
		count_defect(diagnosis,
			     status == BINARY_MISMATCHED ? DEFECT_WRONG_BUILD
							 : DEFECT_MISSING_BINARY,
			     binary, counts->samples);
	else if (binary_problem(binary))
		count_defect(diagnosis, DEFECT_WRONG_BUILD, binary, counts->samples);
	else
		count_defect(diagnosis, DEFECT_NO_SYMBOLS, binary, faults->unnamed);
	if (binary->set->arch)
		count_defect(diagnosis, DEFECT_NO_UNWIND_INFO, binary,
			     counts->ends[STACK_NO_UNWIND_INFO]);
	count_defect(diagnosis, DEFECT_BAD_FRAME, binary, counts->ends[STACK_BAD_FRAME]);
	count_defect(diagnosis, DEFECT_MAY_SKIP_FRAMES, binary,
		     counts->ends[STACK_MAY_SKIP_FRAMES]);
	/* A chain that goes astray is broken too, and the remedy is the same. */
	count_defect(diagnosis, DEFECT_BROKEN_CHAIN, binary,
		     counts->ends[STACK_CHAIN_BROKEN] -
			     MIN(faults->astray, counts->ends[STACK_CHAIN_BROKEN]));
}

static uint32_t recorded_copy_size(const struct recording_info *info)
{
	uint32_t size = 0;

	vector_for_each(event, &info->events)
		size = MAX(size, (*event)->attr.sample_stack_user);
	return size;
}

/*
 * The smallest usual size that would have held 19 of 20 cut stacks, as far as is known. It is 0 if
 * even the largest would hold less than half.
 */
static uint32_t better_copy_size(const struct census *census, uint32_t recorded)
{
	uint64_t measured = 0, held = 0;
	uint32_t kilobytes = 0, size = 4096;

	for (size_t i = 0; i < ARRAY_SIZE(census->cut_stack_kilobytes); i++)
		measured += census->cut_stack_kilobytes[i];
	if (recorded >= LARGEST_STACK_COPY ||
	    census->cut_stack_kilobytes[ARRAY_SIZE(census->cut_stack_kilobytes) - 1] * 2 > measured)
		return 0;
	while (held * 20 < measured * 19)
		held += census->cut_stack_kilobytes[kilobytes++];
	while (size <= recorded || size < kilobytes * 1024)
		size *= 2;
	return MIN(size, LARGEST_STACK_COPY);
}

/* The binary in which most stacks end so. */
static struct binary *most_at_fault(const struct session *session, enum stack_end end)
{
	const struct binary_census *counts = session->census.binaries.items;
	size_t worst = 0;

	for (size_t i = 0; i < session->census.binaries.count; i++) {
		if (counts[i].ends[end] > counts[worst].ends[end])
			worst = i;
	}
	return session->binaries->binaries.items[worst];
}

/* For the stacks that end so. The result is valid until the next defect; NULL if none does. */
static struct defect *count_end(const struct session *session, struct diagnosis *diagnosis,
				enum defect_kind kind, enum stack_end end)
{
	if (!session->census.ends[end])
		return NULL;
	count_defect(diagnosis, kind, NULL, session->census.ends[end]);
	vector_last(&diagnosis->defects)->code = most_at_fault(session, end);
	return vector_last(&diagnosis->defects);
}

/* depth is an estimate, or 0 if there is none. */
static uint64_t chain_limit_for(uint64_t depth)
{
	uint64_t limit = 256;

	if (depth && depth < DEFAULT_CHAIN_LIMIT)
		return 0;
	while (limit < DEEPEST_CHAIN && (!depth || limit < depth))
		limit *= 2;
	return limit;
}

static void examine_limits(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	struct defect *defect =
		count_end(session, diagnosis, DEFECT_SMALL_COPY, STACK_COPY_TOO_SMALL);

	if (defect) {
		defect->limit = MIN(recorded_copy_size(session->info), LARGEST_STACK_COPY);
		defect->better_limit = better_copy_size(census, (uint32_t)defect->limit);
		defect->chain_limit = chain_limit_for(census->deepest_cut_stack);
		defect->may_stitch = !session->options.stitches;
	}
	defect = count_end(session, diagnosis, DEFECT_DEPTH_LIMIT, STACK_DEPTH_LIMIT);
	if (defect)
		defect->limit = session->options.max_depth;
	defect = count_end(session, diagnosis, DEFECT_CHAIN_LIMIT, STACK_CHAIN_LIMIT);
	if (defect) {
		defect->limit = recorded_chain_limit(session->info);
		defect->chain_limit = defect->limit < DEFAULT_CHAIN_LIMIT
					      ? 0
					      : chain_limit_for(8 * defect->limit);
	}
}

static void examine_stacks(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	bool has_no_stacks =
		!census->copied_stacks && !census->chains && !census->ends[STACK_DEPTH_LIMIT];

	count_end(session, diagnosis, DEFECT_NOT_COPIED, STACK_NOT_COPIED);
	count_defect(diagnosis, has_no_stacks ? DEFECT_NO_STACKS : DEFECT_NO_USER_REGISTERS, NULL,
		     census->ends[STACK_NO_USER_REGISTERS] - census->short_of_registers);
	count_defect(diagnosis, DEFECT_SHORT_OF_REGISTERS, NULL, census->short_of_registers);
	if (!session->binaries->arch)
		count_defect(diagnosis, DEFECT_UNKNOWN_ARCHITECTURE, NULL,
			     census->ends[STACK_NO_UNWIND_INFO]);
}

/* The binary of the last true entry before a false one in user code, or NULL. */
static const struct profile_binary *goes_astray_in(const struct profile *profile,
						   const struct stack *stack)
{
	for (uint32_t i = 1; i < stack->depth && stack->end == STACK_AS_RECORDED; i++) {
		const struct profile_binary *callee =
			profile->locations.items[stack->locations[i - 1]].binary;

		if (profile->locations.items[stack->locations[i]].is_false_caller &&
		    callee->kind == BINARY_FILE)
			return callee;
	}
	return NULL;
}

static void count_false_frames(const struct profile *profile, struct faults *faults)
{
	vector_for_each(tally, &profile->tallies) {
		const struct profile_binary *binary =
			goes_astray_in(profile, profile->stacks.items[tally->stack]);

		if (binary && is_examined(profile, tally))
			faults[binary->mapped_index].astray += tally->samples;
	}
}

static enum stack_source source_of_stacks(const struct session *session)
{
	const struct census *census = &session->census;

	vector_for_each(event, &session->info->events) {
		if ((*event)->has_lbr_call_stack)
			return STACKS_FROM_BRANCHES;
	}
	if (census->chains * 2 <= census->samples)
		return STACKS_FROM_COPIES;
	return census->copied_stacks * 2 > census->samples ? STACKS_UNWOUND_BY_RECORDER
							   : STACKS_BY_FRAME_POINTERS;
}

static void examine_recording(const struct session *session, uint64_t unmapped,
			      struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;

	count_defect(diagnosis, DEFECT_LOST_SAMPLES, NULL, diagnosis->counts.lost_samples);
	if (!census->samples)
		vector_push(&diagnosis->defects, (struct defect){ .kind = DEFECT_NO_SAMPLES });
	if (census->has_map_timeout)
		vector_push(&diagnosis->defects,
			    (struct defect){ .kind = DEFECT_MAP_TIMEOUT, .samples = unmapped });
	else
		count_defect(diagnosis, DEFECT_UNMAPPED, NULL, unmapped);
	if (census->samples && !census->has_kernel_address)
		vector_push(&diagnosis->defects,
			    (struct defect){ .kind = census->has_kernel_samples
							     ? DEFECT_KERNEL_HIDDEN
							     : DEFECT_KERNEL_NOT_RECORDED });
}

void diagnosis_make(const struct session *session, const struct profile *profile,
		    struct diagnosis *out)
{
	const struct census *census = &session->census;
	const struct binary_set *set = session->binaries;
	AUTO_FREE struct faults *faults = must_zalloc(set->binaries.count, sizeof(*faults));
	enum stack_source source = source_of_stacks(session);

	*out = (struct diagnosis){ .counts = {
					   .samples = census->samples,
					   .unwound_stacks = census->copied_stacks,
					   .judged_stacks = census->judged_stacks,
					   .whole_stacks = census->ends[STACK_WHOLE],
					   .stitched_stacks = census->stitched,
					   .lost_samples = census_lost(census),
				   } };
	count_names(profile, out, faults);
	count_false_frames(profile, faults);
	for (size_t i = 0; i < census->binaries.count; i++) {
		if (census->binaries.items[i].samples && set->binaries.items[i] != set->unknown)
			examine_binary(out, set->binaries.items[i], &census->binaries.items[i],
				       &faults[i]);
	}
	vector_for_each(shared, &census->shared_code) {
		count_defect(out, DEFECT_FOLDED_FUNCTIONS, shared->binary, shared->samples);
		vector_last(&out->defects)->shared = shared;
	}
	examine_limits(session, out);
	examine_stacks(session, out);
	examine_recording(session, faults[set->unknown->index].unnamed, out);
	vector_for_each(defect, &out->defects) {
		defect->runtime = census_runtime(census, defect->code);
		defect->source = source;
	}
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	vector_free(&diagnosis->defects);
}
