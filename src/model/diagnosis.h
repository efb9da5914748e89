/* How far a recording can be trusted, and why not further. present/advice.h puts it into words. */
#pragma once

#include "pipeline/collect/collector.h"

/* Each has a row in the table of present/advice.c. */
enum defect_kind {
	/* These are about one binary. */
	DEFECT_DOUBTFUL_BINARY,
	DEFECT_MISSING_BINARY,
	DEFECT_WRONG_BUILD,
	DEFECT_NO_UNWIND_INFO,
	DEFECT_BAD_FRAME,
	DEFECT_NO_SYMBOLS,
	DEFECT_FOLDED_FUNCTIONS,
	DEFECT_FALSE_FRAMES,
	DEFECT_MAY_SKIP_FRAMES,
	DEFECT_BROKEN_CHAIN,
	/* These are about the recording as a whole. */
	DEFECT_SMALL_COPY,
	DEFECT_NOT_COPIED,
	DEFECT_NO_STACKS,
	DEFECT_NO_USER_REGISTERS,
	DEFECT_SHORT_OF_REGISTERS,
	DEFECT_DEPTH_LIMIT,
	DEFECT_CHAIN_LIMIT,
	DEFECT_UNMAPPED,
	DEFECT_MAP_TIMEOUT,
	DEFECT_NO_SAMPLES,
	DEFECT_UNKNOWN_ARCHITECTURE,
	DEFECT_LOST_SAMPLES,
	DEFECT_KERNEL_HIDDEN,
	DEFECT_KERNEL_NOT_RECORDED,
	DEFECT_KIND_COUNT,
};

/* How a recording's stacks were made. */
enum stack_source {
	STACKS_FROM_COPIES,
	STACKS_BY_FRAME_POINTERS,
	STACKS_FROM_BRANCHES,
	STACKS_UNWOUND_BY_RECORDER,
};

/* One reason why stacks are cut, names are missing or samples are lost. */
struct defect {
	enum defect_kind kind;
	struct binary *binary; /* The one that it is about, or NULL. */
	uint64_t samples;      /* How many it affects; 0 if that cannot be counted. */
	/* The code that a remedy must suit: binary, or else the one that is most at fault, or NULL.
	 */
	struct binary *code;
	enum runtime runtime; /* That made it. */
	enum stack_source source;
	const struct shared_code *shared; /* For folded functions. */
	/* For a limit that was reached, such as the size of the stack copies: */
	uint64_t limit;
	uint64_t better_limit; /* One that would have been enough, or 0 if there is none. */
	uint64_t chain_limit;  /* That chains would need to be as deep; 0 if the default does. */
	bool may_stitch;       /* --stitch could complete these stacks, and was not given. */
};

struct sample_counts {
	uint64_t samples;
	uint64_t unwound_stacks; /* From a copy of the stack, by us or by the recorder. */
	uint64_t judged_stacks, whole_stacks; /* Of those, and of chains. */
	uint64_t stitched_stacks;
	uint64_t frames, named_frames;
	uint64_t lost_samples;
};

struct diagnosis {
	struct sample_counts counts;
	VECTOR(struct defect) defects; /* In no order. */
};

/* For the session's own profile, with stacks and checked callers. The result borrows its binaries.
 */
void diagnosis_make(const struct session *session, const struct profile *profile,
		    struct diagnosis *out);
void diagnosis_free(struct diagnosis *diagnosis);
