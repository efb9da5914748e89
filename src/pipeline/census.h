/* What went well and what did not, counted while samples are resolved. Zeroed means empty. */
#pragma once

#include "unwind/unwinder.h"

struct binary_census {
	uint64_t samples;		/* With a frame in it. */
	uint64_t ends[STACK_END_COUNT]; /* Stacks whose last frame is in it. */
	uint64_t last_sample;
};

struct census {
	uint64_t samples, frames;
	uint64_t copied_stacks; /* Samples that were to be unwound from a copy. */
	uint64_t cut_copies;	/* Those of them that are cut, other than by --max-stack. */
	uint64_t ends[STACK_END_COUNT];
	uint64_t stitched;
	uint64_t lost_records, lost_samples, short_samples;
	bool has_kernel_samples, has_kernel_address;
	/* How deep the stacks that outgrew their copy were; the last counts all from 64 KB up. */
	uint64_t cut_stack_kilobytes[65];
	struct unwind_counts unwinding;
	VECTOR(struct binary_census) binaries; /* By index; may be shorter than the set. */
	uint64_t samples_before_batch;
	VECTOR(struct binary *) binaries_of_batch;
};

void census_start_batch(struct census *census);
void census_count_sample(struct census *census, const struct step *steps, size_t depth);
void census_count_end(struct census *census, const struct step *last, enum stack_end end,
		      enum cpu_mode mode, bool is_from_copy);
void census_measure_cut_stack(struct census *census, const struct space *space,
			      const struct step *steps, size_t depth);
/* perf's closing count of lost samples repeats what the kernel reported on the way. */
uint64_t census_lost(const struct census *census);
void census_merge(struct census *total, const struct census *part);
void census_free(struct census *census);
