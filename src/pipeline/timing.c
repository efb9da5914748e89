#include "pipeline/timing.h"

#include <sys/resource.h>

#include "base/clock.h"

void timing_charge(struct timing *timing, enum phase phase, uint64_t *since)
{
	timing->end = clock_now();
	timing->nanoseconds[phase] += timing->end - *since;
	*since = timing->end;
}

uint64_t timing_peak_memory(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * 1024 : 0;
}
