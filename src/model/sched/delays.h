/* How long threads that could have run waited for a CPU: the figures of `sched latency`. */
#pragma once

#include "pipeline/session.h"

#define DELAY_BUCKETS 22
#define LINEAR_BUCKET_MICROSECONDS 100

enum delay_key {
	DELAY_KEY_AVERAGE,
	DELAY_KEY_LONGEST,
	DELAY_KEY_COUNT,
	DELAY_KEY_RUNTIME,
	DELAY_KEY_TID,
};

struct delay_options {
	/* A delay counts if it is of these threads, and ends at these times and on these CPUs. */
	const struct filter *filter;
	bool merges_namesakes;
	bool has_linear_buckets;
	VECTOR(enum delay_key) order; /* Largest first. */
};

/* Times are nanoseconds. */
struct delay_row {
	const char *name;
	int32_t tid;
	uint32_t thread_count;
	uint64_t runtime, count, total, longest, longest_start;
};

struct delays {
	VECTOR(struct delay_row) rows; /* In order. Only those that have a delay. */
	/*
	 * The first holds what is below one step, and the last all that is too long for the others.
	 * A step is LINEAR_BUCKET_MICROSECONDS, or else doubles from one microsecond on.
	 */
	uint64_t buckets[DELAY_BUCKETS];
	uint64_t wakeups; /* That ended a sleep. */
	/* Switches from a thread that the last switch on that CPU did not bring in. */
	uint64_t unexpected_switches;
	struct string_set names;
};

/* Runs the session's pipeline. Free *out whatever the result. */
bool delays_measure(struct session *session, const struct delay_options *options,
		    struct delays *out, struct error *err);
void delays_free(struct delays *delays);
