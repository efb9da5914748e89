/*
 * The payloads of the scheduler's tracepoints. Their layout differs by kernel and architecture, so
 * it is read from the recording once; a payload then costs a few loads.
 */
#pragma once

#include "perfdata/recording.h"

enum scheduler_kind {
	SCHEDULER_NONE,
	SCHEDULER_SWITCH,
	SCHEDULER_WAKING, /* Written by the waker, as it begins. */
	SCHEDULER_WAKEUP, /* Written once the task is queued, often by its own CPU. */
	SCHEDULER_WAKEUP_NEW,
	SCHEDULER_MIGRATE,
	SCHEDULER_RUNTIME,
};

/* Its tid is the kernel's own. In a container that is not the one that records carry. */
struct scheduled_task {
	int32_t tid, priority;
	struct bytes comm; /* In the payload. It ends at its first NUL, if it has one. */
};

/* What the tracepoint does not have is zero. */
struct scheduler_event {
	enum scheduler_kind kind;
	int32_t running_tid;
	bool is_in_interrupt; /* Hard or soft. The running task then has nothing to do with it. */
	struct scheduled_task task; /* That is switched out, woken, moved or accounted. */
	struct scheduled_task next; /* That is switched in. */
	char state;		    /* In which task leaves the CPU, as ps shows it: R, S, D, ... */
	bool is_preempted;	    /* The state that perf prints as R+. */
	uint32_t from_cpu, to_cpu;  /* A wake-up has only the second. */
	uint64_t runtime;
};

/* By its name alone: its samples may have no payload. */
enum scheduler_kind scheduler_kind_of(const struct event *event);

struct scheduler_decoder;

/* The caller owns the result, which any thread may use. */
struct scheduler_decoder *scheduler_decoder_new(const struct recording_info *info);
void scheduler_decoder_free(struct scheduler_decoder *decoder); /* Accepts NULL. */

/* Whether it is one of the scheduler's, and the recording has its payloads and their layout. */
bool scheduler_can_decode(const struct scheduler_decoder *decoder, const struct event *event);
/* payload is a sample's raw data. False if the event cannot be decoded, or the payload is short. */
bool scheduler_decode(const struct scheduler_decoder *decoder, const struct event *event,
		      struct bytes payload, struct scheduler_event *out);
