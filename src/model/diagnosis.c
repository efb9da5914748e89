#include "model/diagnosis.h"

#include <inttypes.h>

#include "model/summary.h"
#include "unwind/frame_code.h"

#define LARGEST_STACK_COPY 65528

/* Samples with a frame that has no name, by the binary's index. */
struct unnamed {
	uint64_t samples;
	const struct tally *last_tally;
};

/* It takes problem and remedy. */
static void add_finding(struct diagnosis *diagnosis, const char *cause, const struct binary *binary,
			uint64_t samples, char *problem, char *remedy)
{
	vector_push(&diagnosis->findings,
		    (struct finding){ cause, binary, samples, problem, remedy });
}

/* By location: whether a chain that lists it as a caller has gone astray. The caller frees it. */
static bool *find_false_entries(const struct profile *profile)
{
	bool *is_false = must_zalloc(profile->locations.count + 1, sizeof(*is_false));

	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct frame *frame = profile->locations.items[i].frame;

		is_false[i] = frame->binary == profile->session->binaries->unknown ||
			      (!binary_is_kernel(frame->binary) && frame_is_false_entry(frame));
	}
	return is_false;
}

static void count_names(const struct profile *profile, const bool *is_false,
			struct diagnosis *diagnosis, struct unnamed *unnamed)
{
	vector_for_each(tally, &profile->tallies) {
		const struct stack *stack = profile->stacks.items[tally->stack];

		for (uint32_t i = 0; i < stack->depth && !tally->is_filtered; i++) {
			const struct function *function =
				location_real_level(&profile->locations.items[stack->locations[i]])
					->function;
			struct unnamed *count = &unnamed[function->binary->index];

			diagnosis->frames += tally->samples;
			if (function->name) {
				diagnosis->named_frames += tally->samples;
			} else if (count->last_tally != tally && !is_false[stack->locations[i]]) {
				count->samples += tally->samples;
				count->last_tally = tally;
			}
		}
	}
}

static char *debug_file_remedy(const struct binary *binary, const char *otherwise)
{
	if (!binary->identity.build_id.size)
		return must_strdup(otherwise);
	return must_format(
		"fetch the debug file for build id %s (a -dbg package, or set DEBUGINFOD_URLS), or %s",
		build_id_format(&binary->identity.build_id).hex, otherwise);
}

static char *unwind_info_remedy(struct binary *binary)
{
	if (binary->identity.kind == BINARY_JIT)
		return must_strdup(
			"have the runtime write a jitdump (node --perf-prof, python -X perf_jit) or keep frame pointers");
	if (binary_image(binary) && elf_is_go(binary_image(binary)))
		return must_strdup("build it without -ldflags '-s -w', or record with -g");
	return debug_file_remedy(binary, "build it with -fasynchronous-unwind-tables");
}

static void examine_code(struct diagnosis *diagnosis, struct binary *binary,
			 const struct binary_census *counts, uint64_t unnamed)
{
	const char *path = binary->identity.path;
	bool is_jit = binary->identity.kind == BINARY_JIT;

	if (counts->ends[STACK_NO_UNWIND_INFO] && binary->set->arch)
		add_finding(
			diagnosis, stack_end_name(STACK_NO_UNWIND_INFO), binary,
			counts->ends[STACK_NO_UNWIND_INFO],
			must_format("stacks stop in %s, which has code without unwind information",
				    is_jit ? binary->name : path),
			unwind_info_remedy(binary));
	if (counts->ends[STACK_BAD_FRAME])
		add_finding(
			diagnosis, stack_end_name(STACK_BAD_FRAME), binary,
			counts->ends[STACK_BAD_FRAME],
			must_format("stacks lead from %s to no valid caller", path),
			must_strdup(
				"check that it is the build that ran; code that switches stacks or is "
				"written in assembly needs CFI directives"));
	if (unnamed && binary->identity.kind == BINARY_FILE &&
	    binary_status(binary) == BINARY_FOUND)
		add_finding(diagnosis, "no-symbols", binary, unnamed,
			    must_format("%s has functions without names", path),
			    debug_file_remedy(binary, "supply an unstripped build"));
}

static void examine_binary(struct diagnosis *diagnosis, struct binary *binary,
			   const struct binary_census *counts, uint64_t unnamed)
{
	enum binary_status status = binary_status(binary);
	const char *cause = stack_end_name(status == BINARY_MISMATCHED ? STACK_WRONG_BUILD_ID
								       : STACK_BINARY_MISSING);
	const char *remedy;
	char *doubt = binary_doubt(binary, &remedy);

	/* Whatever else seems wrong with such a file follows from that. */
	if (doubt) {
		add_finding(diagnosis, "doubtful-binary", binary, counts->samples, doubt,
			    must_strdup(remedy));
		return;
	}
	if (status != BINARY_FOUND)
		add_finding(diagnosis, cause, binary, counts->samples,
			    summary_binary_problem(binary), summary_binary_remedy(binary));
	examine_code(diagnosis, binary, counts, unnamed);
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

static void examine_copies(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	uint32_t recorded = MIN(recorded_copy_size(session->info), LARGEST_STACK_COPY);
	const char *stitch = session->options.stitches ? "" : ", or try --stitch";

	if (!census->ends[STACK_COPY_TOO_SMALL])
		return;
	add_finding(diagnosis, stack_end_name(STACK_COPY_TOO_SMALL), NULL,
		    census->ends[STACK_COPY_TOO_SMALL],
		    must_format("stacks are deeper than the %" PRIu32 " bytes that were copied",
				recorded),
		    recorded < LARGEST_STACK_COPY
			    ? must_format("record with --call-graph dwarf,%" PRIu32 "%s",
					  better_copy_size(census, recorded), stitch)
			    : must_format("build with -fno-omit-frame-pointer and record with -g%s",
					  stitch));
}

static void examine_stacks(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;
	uint64_t without_registers = census->ends[STACK_NO_USER_REGISTERS];
	bool has_no_stacks = !census->copied_stacks && !census->ends[STACK_AS_RECORDED];

	examine_copies(session, diagnosis);
	if (census->ends[STACK_NOT_COPIED])
		add_finding(diagnosis, stack_end_name(STACK_NOT_COPIED), NULL,
			    census->ends[STACK_NOT_COPIED],
			    must_strdup("stacks go on past an untouched page, or on another stack "
					"(sigaltstack, Go), where perf does not copy"),
			    must_strdup("build with -fno-omit-frame-pointer and record with -g"));
	if (without_registers)
		add_finding(
			diagnosis, stack_end_name(STACK_NO_USER_REGISTERS), NULL, without_registers,
			must_strdup(has_no_stacks ? "the recording has no stacks"
						  : "samples have no user registers or stack"),
			must_strdup(
				has_no_stacks
					? "record with --call-graph dwarf"
					: "nothing, if they are few: that is so during exec and exit; "
					  "otherwise record every event with --call-graph dwarf"));
	if (census->ends[STACK_DEPTH_LIMIT])
		add_finding(
			diagnosis, stack_end_name(STACK_DEPTH_LIMIT), NULL,
			census->ends[STACK_DEPTH_LIMIT],
			must_format("stacks have more than %zu frames", session->options.max_depth),
			must_strdup("raise --max-stack"));
	if (census->ends[STACK_NO_UNWIND_INFO] && !session->binaries->arch)
		add_finding(diagnosis, stack_end_name(STACK_NO_UNWIND_INFO), NULL,
			    census->ends[STACK_NO_UNWIND_INFO],
			    must_strdup("reperf cannot unwind this architecture"),
			    must_strdup("build with -fno-omit-frame-pointer and record with -g"));
}

/* The binary of the last true entry before a false one in user code, or NULL. */
static const struct binary *goes_astray_in(const struct profile *profile, const struct stack *stack,
					   const bool *is_false)
{
	for (uint32_t i = 1; i < stack->depth && stack->end == STACK_AS_RECORDED; i++) {
		const struct binary *callee =
			profile->locations.items[stack->locations[i - 1]].frame->binary;

		if (is_false[stack->locations[i]] && callee->identity.kind == BINARY_FILE)
			return callee;
	}
	return NULL;
}

static void examine_chains(const struct profile *profile, const bool *is_false,
			   struct diagnosis *diagnosis)
{
	const struct binary_set *set = profile->session->binaries;
	AUTO_FREE uint64_t *samples = must_zalloc(set->binaries.count, sizeof(*samples));

	vector_for_each(tally, &profile->tallies) {
		const struct binary *binary =
			goes_astray_in(profile, profile->stacks.items[tally->stack], is_false);

		if (binary && !tally->is_filtered)
			samples[binary->index] += tally->samples;
	}
	for (size_t i = 0; i < set->binaries.count; i++) {
		const struct binary *binary = set->binaries.items[i];

		if (samples[i])
			add_finding(
				diagnosis, "false-frames", binary, samples[i],
				must_format("-g chains lead from %s to what is no caller",
					    binary->identity.path),
				must_strdup(
					"record with --call-graph dwarf, or build all code with -fno-omit-frame-pointer"));
	}
}

static void examine_recording(const struct session *session, struct diagnosis *diagnosis)
{
	const struct census *census = &session->census;

	if (diagnosis->lost_samples)
		add_finding(diagnosis, "lost-samples", NULL, diagnosis->lost_samples,
			    must_strdup("samples were lost while recording"),
			    must_strdup("record with a larger buffer (-m 32M) or a lower -F"));
	if (census->has_kernel_samples && !census->has_kernel_address)
		add_finding(
			diagnosis, "kernel-hidden", NULL, 0,
			must_strdup("the kernel hid its addresses from the recorder"),
			must_strdup("record as root, or after `sysctl kernel.kptr_restrict=0`"));
	else if (!census->has_kernel_samples && !census->has_kernel_address && census->samples)
		add_finding(
			diagnosis, "kernel-hidden", NULL, 0,
			must_strdup("time in the kernel was not recorded"),
			must_strdup(
				"to see it, record without :u, as root or after "
				"`sysctl kernel.perf_event_paranoid=1 kernel.kptr_restrict=0`"));
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *x = a, *y = b;

	return x->samples != y->samples ? COMPARE(y->samples, x->samples)
					: strcmp(x->problem, y->problem);
}

void diagnosis_make(const struct profile *profile, struct diagnosis *out)
{
	const struct session *session = profile->session;
	const struct census *census = &session->census;
	AUTO_FREE struct unnamed *unnamed =
		must_zalloc(session->binaries->binaries.count, sizeof(*unnamed));
	AUTO_FREE bool *is_false = find_false_entries(profile);

	*out = (struct diagnosis){
		.samples = census->samples,
		.unwound_stacks = census->copied_stacks,
		.whole_stacks = census->ends[STACK_WHOLE],
		.stitched_stacks = census->stitched,
		.lost_samples = census_lost(census),
	};
	count_names(profile, is_false, out, unnamed);
	for (size_t i = 0; i < census->binaries.count; i++) {
		if (census->binaries.items[i].samples)
			examine_binary(out, session->binaries->binaries.items[i],
				       &census->binaries.items[i], unnamed[i].samples);
	}
	examine_stacks(session, out);
	examine_chains(profile, is_false, out);
	examine_recording(session, out);
	vector_sort(&out->findings, compare_findings);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	vector_for_each(finding, &diagnosis->findings) {
		free(finding->problem);
		free(finding->remedy);
	}
	vector_free(&diagnosis->findings);
}
