/* What went well and what did not, counted while samples are resolved. Zeroed means empty. */
#pragma once

#include "process/runtime.h"
#include "unwind/unwinder.h"

struct binary_census {
	uint64_t samples;		/* With a frame in it. */
	uint64_t ends[STACK_END_COUNT]; /* Stacks that are judged to end so, through its fault. */
	enum runtime runtime;		/* That made it, if it is generated. */
	uint64_t last_sample;
};

/* Sampled code that several functions share, where nothing tells which of them ran. */
struct shared_code {
	struct binary *binary;
	const struct symbol *shown;
	const char *sharer; /* This and the count are as in struct frame_name. */
	uint32_t sharer_count;
	uint64_t samples;
};

struct census {
	uint64_t samples, frames;
	uint64_t copied_stacks; /* Samples that were to be unwound from a copy. */
	uint64_t cut_copies;	/* Those of them that are cut, other than by --max-stack. */
	uint64_t chains;	/* Samples whose stack the recorder walked. */
	uint64_t judged_stacks; /* Those of both kinds of which we can tell whether they are whole.
				 */
	uint64_t ends[STACK_END_COUNT]; /* As judged. */
	uint64_t short_of_registers;	/* Cut with a copy at hand, for want of a register. */
	uint64_t stitched;
	uint64_t lost_records, lost_samples, short_samples;
	bool has_kernel_samples, has_kernel_address;
	bool has_map_timeout;
	/* How deep the stacks that outgrew their copy were; the last counts all from 64 KB up. */
	uint64_t cut_stack_kilobytes[65];
	uint64_t deepest_cut_stack; /* An estimate in frames; 0 if none could be made. */
	VECTOR(struct shared_code) shared_code;
	struct unwind_counts unwinding;
	VECTOR(struct binary_census) binaries; /* By index; may be shorter than the set. */
	/* The process whose runtime was last sought, as that takes a look at each mapping. */
	int32_t runtime_pid;
	enum runtime runtime;
	uint64_t samples_before_batch;
	VECTOR(struct binary *) binaries_of_batch;
};

void census_start_batch(struct census *census);
void census_count_samples(struct census *census, const struct step *steps, size_t depth,
			  uint64_t samples);
/* For a generated binary in a sample of this task. */
void census_seek_runtime(struct census *census, const struct binary *binary,
			 const struct space *space, const struct task *task);
void census_count_end(struct census *census, const struct step *last, enum stack_end end,
		      struct stack_judgement judgement, const struct record *record,
		      uint64_t samples);
void census_measure_cut_stack(struct census *census, const struct space *space,
			      const struct step *steps, size_t depth, uint64_t samples);
enum runtime census_runtime(const struct census *census, const struct binary *binary);
/* perf's closing count of lost samples repeats what the kernel reported on the way. */
uint64_t census_lost(const struct census *census);
/* Leaves one item of shared_code for each binary: its costliest, with the samples of them all. */
void census_sum_shared_code(struct census *census);
void census_merge(struct census *total, const struct census *part);
void census_free(struct census *census);
