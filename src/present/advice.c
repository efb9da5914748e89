#include "present/advice.h"

#include "pipeline/waits/source.h"
#include <inttypes.h>

#include "present/remedy.h"
#include "present/summary.h"
#include "unwind/chain.h"

#define USE_COPIES "record with --call-graph dwarf"

static const char *name_of(const struct binary *binary)
{
	return binary->identity.kind == BINARY_JIT ? binary->name : binary->identity.path;
}

/* How to get chains that are deep enough. The caller frees it. */
static char *deep_chain_remedy(const struct defect *defect, const char *how)
{
	if (!defect->chain_limit)
		return must_strdup(how);
	return must_format("%s after `sysctl kernel.perf_event_max_stack=%" PRIu64 "`", how,
			   defect->chain_limit);
}

static void word_doubtful_binary(const struct defect *defect, struct advice *advice)
{
	const char *remedy;

	advice->problem = binary_doubt(defect->binary, &remedy);
	advice->remedy = must_strdup(remedy);
}

static void word_missing_binary(const struct defect *defect, struct advice *advice)
{
	advice->problem = summary_binary_problem(defect->binary);
	advice->remedy = remedy_for_absence(defect->binary, defect->runtime);
}

static void word_no_unwind_info(const struct defect *defect, struct advice *advice)
{
	advice->problem =
		must_format("stacks stop in %s, which has code without unwind information",
			    name_of(defect->binary));
	advice->remedy = remedy_for_unwinding(defect->binary, defect->runtime);
}

static void word_bad_frame(const struct defect *defect, struct advice *advice)
{
	advice->problem =
		must_format("stacks lead from %s to no valid caller", name_of(defect->binary));
	advice->remedy =
		defect->binary->is_generated
			? remedy_for_unwinding(defect->binary, defect->runtime)
			: must_strdup(
				  "check that it is the build that ran; code that switches stacks or is "
				  "written in assembly needs CFI directives");
}

static void word_no_symbols(const struct defect *defect, struct advice *advice)
{
	advice->problem = must_format("%s has functions without names", name_of(defect->binary));
	advice->remedy = remedy_for_names(defect->binary, defect->runtime);
}

static void word_folded_functions(const struct defect *defect, struct advice *advice)
{
	advice->problem = summary_shared_code_problem(defect->shared);
	advice->remedy = must_strdup(remedy_for_folding(defect->binary));
}

/* For a stack that went wrong where some code kept no frame pointer. */
static char *frameless_remedy(const struct defect *defect)
{
	if (defect->source == STACKS_UNWOUND_BY_RECORDER)
		return must_strdup(
			"record with `simpleperf record -g --no-unwind`, so that reperf unwinds them and can say why");
	if (defect->source == STACKS_FROM_COPIES ||
	    (defect->source == STACKS_BY_FRAME_POINTERS && defect->runtime == RUNTIME_HOTSPOT))
		return remedy_for_unwinding(defect->binary, defect->runtime);
	return must_strdup(USE_COPIES);
}

static void word_false_frames(const struct defect *defect, struct advice *advice)
{
	const char *flag = remedy_frame_pointer_flag(defect->binary);

	advice->problem = must_format("-g chains lead from %s to what is no caller",
				      defect->binary->identity.path);
	advice->remedy = flag ? must_format(USE_COPIES ", or build all code with %s", flag)
			      : must_strdup(USE_COPIES);
}

static void word_may_skip_frames(const struct defect *defect, struct advice *advice)
{
	advice->problem =
		must_format("stacks may lack callers of code in %s that had set no frame pointer",
			    name_of(defect->binary));
	advice->remedy = frameless_remedy(defect);
}

static void word_broken_chain(const struct defect *defect, struct advice *advice)
{
	advice->problem =
		must_format("the recorder's chains end in %s, short of the thread's entry",
			    name_of(defect->binary));
	advice->remedy = frameless_remedy(defect);
}

static void word_small_copy(const struct defect *defect, struct advice *advice)
{
	AUTO_FREE char *by_pointers = remedy_by_frame_pointers(defect->code, defect->runtime);
	AUTO_FREE char *remedy = defect->better_limit
					 ? must_format(USE_COPIES ",%" PRIu64, defect->better_limit)
					 : deep_chain_remedy(defect, by_pointers);

	advice->problem = must_format(
		"stacks are deeper than the %" PRIu64 " bytes that were copied", defect->limit);
	advice->remedy = must_format("%s%s", remedy, defect->may_stitch ? ", or try --stitch" : "");
}

static void word_not_copied(const struct defect *defect, struct advice *advice)
{
	advice->remedy = remedy_by_frame_pointers(defect->code, defect->runtime);
}

static void word_chain_limit(const struct defect *defect, struct advice *advice)
{
	advice->problem =
		must_format("the kernel cut -g chains at %" PRIu64 " entries", defect->limit);
	advice->remedy =
		defect->chain_limit
			? deep_chain_remedy(defect, "record with -g")
			: must_format(
				  "record with --call-graph fp,%d, or more if kernel.perf_event_max_stack allows",
				  DEFAULT_CHAIN_LIMIT);
}

static void word_depth_limit(const struct defect *defect, struct advice *advice)
{
	advice->problem = must_format("stacks have more than %" PRIu64 " frames", defect->limit);
}

/* A row has fixed text, or a function that makes the text which depends on the defect, or both. */
static const struct defect_wording {
	const char *cause, *problem, *remedy;
	void (*word)(const struct defect *defect, struct advice *advice);
} wordings[DEFECT_KIND_COUNT] = {
	[DEFECT_DOUBTFUL_BINARY] = { "doubtful-binary", .word = word_doubtful_binary },
	[DEFECT_MISSING_BINARY] = { "binary-missing", .word = word_missing_binary },
	[DEFECT_WRONG_BUILD] = { "wrong-build-id", .word = word_missing_binary },
	[DEFECT_NO_UNWIND_INFO] = { "no-unwind-information", .word = word_no_unwind_info },
	[DEFECT_BAD_FRAME] = { "bad-frame", .word = word_bad_frame },
	[DEFECT_NO_SYMBOLS] = { "no-symbols", .word = word_no_symbols },
	[DEFECT_FOLDED_FUNCTIONS] = { "folded-functions", .word = word_folded_functions },
	[DEFECT_FALSE_FRAMES] = { "false-frames", .word = word_false_frames },
	[DEFECT_MAY_SKIP_FRAMES] = { "may-skip-frames", .word = word_may_skip_frames },
	[DEFECT_BROKEN_CHAIN] = { "chain-broken", .word = word_broken_chain },
	[DEFECT_SMALL_COPY] = { "stack-copy-too-small", .word = word_small_copy },
	[DEFECT_NOT_COPIED] = { "stack-not-copied", .word = word_not_copied,
				.problem =
					"stacks go on where perf does not copy: on another stack (sigaltstack, Go), "
					"past a huge frame or an untouched page, or below the stack pointer" },
	[DEFECT_NO_STACKS] = { "no-user-registers", .problem = "the recording has no stacks",
			       .remedy = USE_COPIES },
	[DEFECT_NO_USER_REGISTERS] = { "no-user-registers",
				       .problem = "samples have no user registers or stack",
				       .remedy =
					       "nothing, if they are few: that is so during exec and exit; "
					       "otherwise record every event with --call-graph dwarf" },
	[DEFECT_SHORT_OF_REGISTERS] = { "no-user-registers",
					.problem =
						"stacks depend on a register that was not recorded, such as SVE's vg",
					.remedy = USE_COPIES
					" and without --user-regs; vg takes Linux and perf 5.19" },
	[DEFECT_CHAIN_LIMIT] = { "chain-limit", .word = word_chain_limit },
	[DEFECT_UNMAPPED] = { "unmapped",
			      .problem = "samples lie in no recorded mapping, and so have no names",
			      .remedy =
				      "nothing, if they are few: that is so during exec; otherwise " UNMAPPED_REMEDY },
	[DEFECT_MAP_TIMEOUT] = { "unmapped", .problem = MAP_TIMEOUT_PROBLEM,
				 .remedy = MAP_TIMEOUT_REMEDY },
	[DEFECT_NO_SAMPLES] = { "no-samples", .problem = "there are no samples",
				.remedy =
					"widen the filters, if you gave any; or record for longer, with a higher -F, or with -e cpu-clock" },
	[DEFECT_DEPTH_LIMIT] = { "depth-limit", .word = word_depth_limit,
				 .remedy = "raise --max-stack" },
	[DEFECT_UNKNOWN_ARCHITECTURE] = { "no-unwind-information",
					  .problem = "reperf cannot unwind this architecture",
					  .remedy =
						  "build with -fno-omit-frame-pointer and record with -g" },
	[DEFECT_LOST_SAMPLES] = { "lost-samples", .problem = "samples were lost while recording",
				  .remedy = "record with a larger buffer (-m 32M) or a lower -F" },
	[DEFECT_KERNEL_HIDDEN] = { "kernel-hidden",
				   .problem = "the kernel hid its addresses from the recorder",
				   .remedy =
					   "record as root, or after `sysctl kernel.kptr_restrict=0`" },
	[DEFECT_KERNEL_NOT_RECORDED] = { "kernel-hidden",
					 .problem = "time in the kernel was not recorded",
					 .remedy =
						 "to see it, record without :u, as root or after "
						 "`sysctl kernel.perf_event_paranoid=1 kernel.kptr_restrict=0`" },
};

static struct advice advise(const struct defect *defect)
{
	const struct defect_wording *wording = &wordings[defect->kind];
	struct advice advice = {
		.cause = wording->cause,
		.samples = defect->samples,
		.problem = wording->problem ? must_strdup(wording->problem) : NULL,
		.remedy = wording->remedy ? must_strdup(wording->remedy) : NULL,
	};

	if (defect->binary) {
		advice.binary_path = must_strdup(defect->binary->identity.path);
		advice.build_id = defect->binary->identity.build_id;
	}
	if (wording->word)
		wording->word(defect, &advice);
	return advice;
}

static int compare_advice(const void *a, const void *b)
{
	const struct advice *x = a, *y = b;

	return COMPARE(y->samples, x->samples) ?: strcmp(x->problem, y->problem);
}

static void advice_free(struct advice *advice)
{
	free(advice->binary_path);
	free(advice->problem);
	free(advice->remedy);
}

/* Among the first so many pieces; NULL if there is none. */
static struct advice *find_same_problem(const struct verdict *verdict, size_t count,
					const struct advice *wanted)
{
	for (size_t i = 0; i < count; i++) {
		struct advice *advice = &verdict->advice.items[i];

		if (build_id_equals(&advice->build_id, &wanted->build_id) &&
		    string_equals(advice->problem, wanted->problem))
			return advice;
	}
	return NULL;
}

/* The pieces of ART's generated code are one binary to the user. A stack may pass through several.
 */
static void add_advice(struct verdict *verdict, const struct defect *defect)
{
	struct advice advice = advise(defect), *known = NULL;

	if (defect->binary && defect->binary->identity.java_code == EXECUTION_JIT)
		known = find_same_problem(verdict, verdict->advice.count, &advice);
	if (!known) {
		vector_push(&verdict->advice, advice);
		return;
	}
	known->samples = MIN(known->samples + advice.samples, verdict->counts.samples);
	advice_free(&advice);
}

struct verdict verdict_make(const struct session *session, const struct profile *profile)
{
	struct verdict verdict = { 0 };
	struct diagnosis diagnosis;

	diagnosis_make(session, profile, &diagnosis);
	verdict.counts = diagnosis.counts;
	verdict.wait_lacks = wait_source_lacks(session->info);
	vector_for_each(defect, &diagnosis.defects)
		add_advice(&verdict, defect);
	vector_sort(&verdict.advice, compare_advice);
	diagnosis_free(&diagnosis);
	return verdict;
}

static void add_counts(struct sample_counts *sum, const struct sample_counts *more)
{
	sum->samples += more->samples;
	sum->unwound_stacks += more->unwound_stacks;
	sum->judged_stacks += more->judged_stacks;
	sum->whole_stacks += more->whole_stacks;
	sum->stitched_stacks += more->stitched_stacks;
	sum->frames += more->frames;
	sum->named_frames += more->named_frames;
	sum->lost_samples += more->lost_samples;
}

void verdict_merge(struct verdict *into, struct verdict *part)
{
	size_t known_count = into->advice.count;

	into->wait_lacks |= part->wait_lacks;
	add_counts(&into->counts, &part->counts);
	vector_for_each(advice, &part->advice) {
		struct advice *known = find_same_problem(into, known_count, advice);
		struct advice lesser = *advice;

		if (!known) {
			vector_push(&into->advice, *advice);
			continue;
		}
		if (advice->samples > known->samples) {
			lesser = *known;
			*known = *advice;
		}
		known->samples += lesser.samples;
		advice_free(&lesser);
	}
	vector_free(&part->advice);
	vector_sort(&into->advice, compare_advice);
}

void verdict_free(struct verdict *verdict)
{
	vector_for_each(advice, &verdict->advice)
		advice_free(advice);
	vector_free(&verdict->advice);
}
