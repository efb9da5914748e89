/*
 * Two profiles' stacks in common terms, so that equal code has equal paths on both sides whatever
 * the build and however the stacks were taken. `compare` and `export --baseline` both start here.
 */
#pragma once

#include "model/compare/noise.h"
#include "profile/profile.h"

#define NO_PATH UINT32_MAX
#define NOT_IN_PATH UINT32_MAX
/* The name that stands for a whole stack when the sides share none of its functions. */
#define UNSHARED_NAME 0

/* One side. If its profile has the column DIMENSION_RUN, each of its recordings is a run. */
struct compared_input {
	const struct profile *profile;
	uint32_t event;
	double scale; /* What its weights are multiplied by; 0 is taken as 1. */
};

struct alignment_options {
	bool counts_samples; /* Rather than adding their periods. */
	bool is_relative;    /* Each run is scaled to a total of 100. */
};

/* A function of either side, under the name that match_name_add() gives it. */
struct matched_name {
	uint32_t id;
	const char *text;
	const struct function *functions[SIDE_COUNT]; /* The first on each side, or NULL. */
	bool is_kernel, is_runtime;
	/* One side has many samples with it, and the other none: it is new, gone or inlined. */
	bool is_one_sided;
	struct amount inclusive; /* Of the stacks that have it. */
};

struct run_weight {
	uint32_t run; /* The old side's runs are numbered first. */
	double weight;
};

/* The stacks of both sides that have the same names. Each array holds ids of names, leaf first. */
struct aligned_path {
	const uint32_t *recorded; /* Every frame, with the inlined ones. */
	/*
	 * Only what can be compared; at least one. Left out are one-sided functions, the frames
	 * that start a thread, a function's calls to itself, callers that one side skips, and all
	 * above where a side is cut.
	 */
	uint32_t *shared;
	uint32_t recorded_depth, depth;
	struct amount amount;
	struct run_weight *runs; /* A run may be listed more than once. */
	uint32_t run_count;
};

struct aligned_side {
	struct compared_input input;
	uint32_t *name_of_function;
	uint32_t *path_of_tally; /* NO_PATH if it is of another event, or is filtered out. */
	double *weight_of_tally; /* What it adds to the side's mean. */
	uint64_t samples;
	size_t empty_runs; /* They count as runs that took nothing. */
};

struct alignment {
	struct alignment_options options;
	struct aligned_side sides[SIDE_COUNT];
	size_t run_counts[SIDE_COUNT];
	double *run_totals; /* By run. */
	VECTOR(struct matched_name *) names;
	VECTOR(struct aligned_path) paths;
	struct amount total;
	struct grain grain;
	/* Of the side that matches better: the share whose innermost own function both sides have.
	 */
	double matched_share;
	double shortened_share;	  /* Of the samples, those whose callers were left out as cut. */
	bool has_skipped_callers; /* Some were left out since one side's walk misses them. */
	struct arena arena;
};

/* The caller owns the result, which borrows the profiles. */
struct alignment *alignment_make(const struct compared_input inputs[SIDE_COUNT],
				 const struct alignment_options *options);
void alignment_free(struct alignment *alignment); /* Accepts NULL. */

/* For alignment_make(): fills in what the paths share, once their recorded names are known. */
void alignment_find_shared(struct alignment *alignment);
/* For that: takes out of the shared names the callers that only one side's walk finds. */
void alignment_skip_callers(struct alignment *alignment);

/* As the new side has it, or else the old. NULL for UNSHARED_NAME. */
static inline const struct function *matched_function(const struct matched_name *name)
{
	return name->functions[SIDE_NEW] ?: name->functions[SIDE_OLD];
}

/* The position of the name's innermost frame among the recorded ones, or NOT_IN_PATH. */
static inline uint32_t path_find_recorded(const struct aligned_path *path, uint32_t name)
{
	for (uint32_t i = 0; i < path->recorded_depth; i++) {
		if (path->recorded[i] == name)
			return i;
	}
	return NOT_IN_PATH;
}

/* The new side's, which the old side's counts the same as. */
static inline const struct profile_event *alignment_event(const struct alignment *alignment)
{
	const struct compared_input *input = &alignment->sides[SIDE_NEW].input;

	return input->profile->events.items[input->event];
}

static inline size_t alignment_run_count(const struct alignment *alignment)
{
	return alignment->run_counts[SIDE_OLD] + alignment->run_counts[SIDE_NEW];
}
