/* What ties the times of samples to the time of day. */
#pragma once

#include "perfdata/recording.h"

/* One moment on both clocks, which `perf record -k` notes. In nanoseconds. */
struct wall_clock {
	uint32_t clock_id;
	uint64_t wall_time, sample_time;
};

/* False if the recording has none. */
bool wall_clock_read(const struct recording_info *info, struct wall_clock *out);
