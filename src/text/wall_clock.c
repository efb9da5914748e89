#include "text/wall_clock.h"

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
