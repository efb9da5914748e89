/* One event's timeline, split by thread. */
#pragma once

#include "profile/profile.h"

struct thread_timeline {
	const struct profile_task *task; /* As of its last sample, since exec renames a thread. */
	VECTOR(const struct timed_sample *) timed_samples;
};

struct thread_timelines {
	VECTOR(struct thread_timeline *) all; /* In the order of their first samples. */
};

/* The result borrows profile. */
struct thread_timelines thread_timelines_split(const struct profile *profile,
					       const struct profile_event *event);
void thread_timelines_free(struct thread_timelines *threads);
