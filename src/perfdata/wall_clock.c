#include "perfdata/wall_clock.h"

#define CLOCK_DATA_VERSION 1

bool wall_clock_read(const struct recording_info *info, struct wall_clock *out)
{
	struct cursor c = recording_feature(info, FEATURE_CLOCK_DATA);
	uint32_t version = cursor_u32(&c);

	out->clock_id = cursor_u32(&c);
	out->wall_time = cursor_u64(&c);
	out->sample_time = cursor_u64(&c);
	return version == CLOCK_DATA_VERSION && !c.overrun;
}
