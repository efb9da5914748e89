/* Where a session's time and memory went, for --timing. */
#pragma once

#include <stdint.h>

enum stage {
	STAGE_OPEN,
	STAGE_REPLAY, /* On one thread at a time. */
	STAGE_PAGE,
	STAGE_RESOLVE, /* Decoding and unwinding. */
	STAGE_LOAD,    /* Symbols and debug data. */
	STAGE_PREPARE,
	STAGE_EMIT, /* On one thread at a time. */
	STAGE_WAIT,
	STAGE_NAME,
	STAGE_ROWS, /* Of a report: mostly on one thread. */
	STAGE_COUNT,
};

struct timing {
	uint64_t start, end;		   /* end: of the last stage. */
	uint64_t nanoseconds[STAGE_COUNT]; /* In the pipeline, summed over its threads. */
	uint64_t peak_after_open, peak_after_pipeline, peak_after_naming; /* Resident bytes. */
	uint64_t texts_made;
};

/* Charges the time from *since until now to a stage, and moves *since on. */
void timing_charge(struct timing *timing, enum stage stage, uint64_t *since);
uint64_t timing_peak_memory(void);
