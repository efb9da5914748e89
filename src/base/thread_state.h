/* What a thread was doing during a stretch of its life, as far as a recording can tell. */
#pragma once

#include <stdbool.h>

enum thread_state {
	THREAD_NO_STATE, /* Of a sample that is no stretch of time. */
	THREAD_RUNNING,
	THREAD_RUNNABLE, /* Preempted, or woken and queued. */
	THREAD_SLEEPING,
	THREAD_UNINTERRUPTIBLE,
	THREAD_WAITING, /* Off the CPU, and the recording does not say why. */
	THREAD_UNKNOWN, /* Its records are missing. */
	THREAD_STATE_COUNT,
};

/* NULL for THREAD_NO_STATE. */
static inline const char *thread_state_name(enum thread_state state)
{
	static const char *const names[THREAD_STATE_COUNT] = {
		[THREAD_RUNNING] = "running",	[THREAD_RUNNABLE] = "runnable",
		[THREAD_SLEEPING] = "sleeping", [THREAD_UNINTERRUPTIBLE] = "uninterruptible",
		[THREAD_WAITING] = "waiting",	[THREAD_UNKNOWN] = "unknown",
	};

	return names[state];
}

static inline bool thread_state_is_off_cpu(enum thread_state state)
{
	return state >= THREAD_RUNNABLE && state <= THREAD_WAITING;
}
