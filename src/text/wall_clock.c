#include "text/wall_clock.h"

#define CLOCK_DATA_VERSION 1

bool wall_clock_read(const struct recording_info *info, struct wall_clock *out)
{
	struct cursor c =
		cursor_over(info->features[FEATURE_CLOCK_DATA], needs_swap(info->big_endian));
	uint32_t version = cursor_u32(&c);

	out->clock_id = cursor_u32(&c);
	out->wall_time = cursor_u64(&c);
	out->sample_time = cursor_u64(&c);
	return version == CLOCK_DATA_VERSION && !c.overrun;
}

void wall_clock_add_date(struct buffer *text, const char *format, int64_t seconds)
{
	time_t time = (time_t)seconds;
	struct tm parts;
	char date[64];

	if (localtime_r(&time, &parts))
		buffer_add(text, date, strftime(date, sizeof(date), format, &parts));
}

void wall_clock_add_time(struct buffer *text, const struct wall_clock *clock, uint64_t time,
			 bool nanoseconds)
{
	uint64_t wall_time = clock->wall_time + (time - clock->sample_time);

	wall_clock_add_date(text, "%F %T", (int64_t)(wall_time / NANOSECONDS_PER_SECOND));
	time_add_fraction(text, wall_time, nanoseconds);
}
