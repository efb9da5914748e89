/* Where a session's time and memory went, for --timing. */
#pragma once

#include <stdint.h>

enum phase {
	PHASE_OPEN,
	PHASE_REPLAY, /* On one thread at a time. */
	PHASE_PAGE,
	PHASE_RESOLVE, /* Decoding and unwinding. */
	PHASE_STAGES,
	PHASE_LOAD, /* Symbols and debug data. */
	PHASE_PREPARE,
	PHASE_EMIT, /* On one thread at a time. */
	PHASE_WAIT,
	PHASE_NAME,
	PHASE_ROWS, /* Of a report: mostly on one thread. */
	PHASE_COUNT,
};

struct timing {
	uint64_t start, end;		   /* end: of the last phase. */
	uint64_t nanoseconds[PHASE_COUNT]; /* In the pipeline, summed over its threads. */
	uint64_t peak_after_open, peak_after_pipeline, peak_after_naming; /* Resident bytes. */
	uint64_t texts_made;

	/* Only in the total of a run; see session_add_timing(). */
	uint64_t samples, frames, frames_made, rules_made, copied_stacks, general_walks;
	unsigned threads;
};

/* Charges the time from *since until now to a phase, and moves *since on. */
void timing_charge(struct timing *timing, enum phase phase, uint64_t *since);
uint64_t timing_peak_memory(void);
