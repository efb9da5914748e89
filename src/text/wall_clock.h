/* Dates, in the reader's time zone. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "perfdata/wall_clock.h"

/* format is strftime()'s. */
void wall_clock_add_date(struct buffer *text, const char *format, int64_t seconds);
/* The date and time of day of a sample's time, to the micro- or nanosecond. */
void wall_clock_add_time(struct buffer *text, const struct wall_clock *clock, uint64_t time,
			 bool nanoseconds);

/* What follows the whole seconds of a time, from the point on. */
static inline void time_add_fraction(struct buffer *text, uint64_t time, bool nanoseconds)
{
	uint64_t fraction = time % NANOSECONDS_PER_SECOND;

	buffer_add_char(text, '.');
	if (nanoseconds)
		buffer_add_unsigned(text, fraction, 9, '0');
	else
		buffer_add_unsigned(text, fraction / NANOSECONDS_PER_MICROSECOND, 6, '0');
}
