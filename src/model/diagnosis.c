#include "model/diagnosis.h"

/* Samples with a frame that has no name, by the binary's index. */
struct unnamed {
	uint64_t samples;
	const struct tally *last_tally;
};

/* Adds nothing for a defect that affects no sample. */
static void count_defect(struct diagnosis *diagnosis, enum defect_kind kind, struct binary *binary,
			 uint64_t samples)
{
	if (samples)
		vector_push(&diagnosis->defects,
			    (struct defect){ .kind = kind, .binary = binary, .samples = samples });
}

static void count_names(const struct profile *profile, struct diagnosis *diagnosis,
			struct unnamed *unnamed)
{
	vector_for_each(tally, &profile->tallies) {
		const struct stack *stack = profile->stacks.items[tally->stack];

		for (uint32_t i = 0; i < stack->depth && !tally->is_filtered; i++) {
			const struct location *location =
				&profile->locations.items[stack->locations[i]];
			struct unnamed *count = &unnamed[location->binary->mapped_index];

			diagnosis->counts.frames += tally->samples;
			if (location_real_level(location)->function->name) {
				diagnosis->counts.named_frames += tally->samples;
			} else if (count->last_tally != tally && !location->is_false_caller) {
				count->samples += tally->samples;
				count->last_tally = tally;
			}
		}
	}
}

static void examine_binary(struct diagnosis *diagnosis, struct binary *binary,
			   const struct binary_census *counts, uint64_t unnamed)
{
	enum binary_status status = binary_status(binary);
	const char *remedy;
	AUTO_FREE char *doubt = binary_doubt(binary, &remedy);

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
	else if (binary->identity.kind == BINARY_FILE)
		count_defect(diagnosis, DEFECT_NO_SYMBOLS, binary, unnamed);
	if (binary->set->arch)
		count_defect(diagnosis, DEFECT_NO_UNWIND_INFO, binary,
			     counts->ends[STACK_NO_UNWIND_INFO]);
	count_defect(diagnosis, DEFECT_BAD_FRAME, binary, counts->ends[STACK_BAD_FRAME]);
}

static uint32_t recorded_copy_size(const struct recording_info *info)
{
	uint32_t size = 0;

	vector_for_each(event, &info->events)
		size = MAX(size, (*event)->attr.sample_stack_user);
	return size;
}

/* The smallest usual size that would have held 19 of 20 cut stacks, as far as is known. */
static uint32_t better_copy_size(const struct census *census, uint32_t recorded)
{
	uint64_t measured = 0, held = 0;
	uint32_t kilobytes = 0, size = 4096;

	for (size_t i = 0; i < ARRAY_SIZE(census->cut_stack_kilobytes); i++)
		measured += census->cut_stack_kilobytes[i];
	while (held * 20 < measured * 19)
		held += census->cut_stack_kilobytes[kilobytes++];
	while (size <= recorded || size < kilobytes * 1024)
		size *= 2;
	return MIN(size, LARGEST_STACK_COPY);
}

static void examine_limits(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	uint32_t recorded = MIN(recorded_copy_size(session->info), LARGEST_STACK_COPY);
	struct defect copy = { .kind = DEFECT_SMALL_COPY,
			       .samples = census->ends[STACK_COPY_TOO_SMALL],
			       .limit = recorded,
			       .may_stitch = !session->options.stitches };
	struct defect depth = { .kind = DEFECT_DEPTH_LIMIT,
				.samples = census->ends[STACK_DEPTH_LIMIT],
				.limit = session->options.max_depth };

	if (recorded < LARGEST_STACK_COPY)
		copy.better_limit = better_copy_size(census, recorded);
	if (copy.samples)
		vector_push(&diagnosis->defects, copy);
	if (depth.samples)
		vector_push(&diagnosis->defects, depth);
}

static void examine_stacks(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	bool has_no_stacks = !census->copied_stacks && !census->ends[STACK_AS_RECORDED];

	count_defect(diagnosis, DEFECT_NOT_COPIED, NULL, census->ends[STACK_NOT_COPIED]);
	count_defect(diagnosis, has_no_stacks ? DEFECT_NO_STACKS : DEFECT_NO_USER_REGISTERS, NULL,
		     census->ends[STACK_NO_USER_REGISTERS]);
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

static void examine_chains(const struct session *session, const struct profile *profile,
			   struct diagnosis *diagnosis)
{
	const struct binary_set *set = session->binaries;
	AUTO_FREE uint64_t *samples = must_zalloc(set->binaries.count, sizeof(*samples));

	vector_for_each(tally, &profile->tallies) {
		const struct profile_binary *binary =
			goes_astray_in(profile, profile->stacks.items[tally->stack]);

		if (binary && !tally->is_filtered)
			samples[binary->mapped_index] += tally->samples;
	}
	for (size_t i = 0; i < set->binaries.count; i++)
		count_defect(diagnosis, DEFECT_FALSE_FRAMES, set->binaries.items[i], samples[i]);
}

static void examine_recording(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;

	count_defect(diagnosis, DEFECT_LOST_SAMPLES, NULL, diagnosis->counts.lost_samples);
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
	AUTO_FREE struct unnamed *unnamed =
		must_zalloc(session->binaries->binaries.count, sizeof(*unnamed));

	*out = (struct diagnosis){ .counts = {
					   .samples = census->samples,
					   .unwound_stacks = census->copied_stacks,
					   .whole_stacks = census->ends[STACK_WHOLE],
					   .stitched_stacks = census->stitched,
					   .lost_samples = census_lost(census),
				   } };
	count_names(profile, out, unnamed);
	for (size_t i = 0; i < census->binaries.count; i++) {
		if (census->binaries.items[i].samples)
			examine_binary(out, session->binaries->binaries.items[i],
				       &census->binaries.items[i], unnamed[i].samples);
	}
	examine_limits(session, out);
	examine_stacks(session, out);
	examine_chains(session, profile, out);
	examine_recording(session, out);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	vector_free(&diagnosis->defects);
}
