/* What the lines of `sched timehist` and its summary both have. */
#pragma once

#include "base/clock.h"
#include "model/sched/reader.h"

#define THREAD_LABEL_WIDTH 30

/* As in gcc[31951], or gcc[31951/31949] for a thread that does not lead its process. */
static inline void add_thread_label(struct buffer *text, const struct sched_thread *thread)
{
	buffer_add_name(text, thread->task.comm);
	if (thread->is_idle)
		return;
	buffer_add_char(text, '[');
	buffer_add_signed(text, thread->task.tid, 0);
	if (thread->task.pid != thread->task.tid && thread->task.pid != -1) {
		buffer_add_char(text, '/');
		buffer_add_signed(text, thread->task.pid, 0);
	}
	buffer_add_char(text, ']');
}

/* With three decimals and a blank. width is that of the whole part. */
static inline void add_milliseconds(struct buffer *text, uint64_t nanoseconds, unsigned width)
{
	uint64_t microseconds = nanoseconds / NANOSECONDS_PER_MICROSECOND;

	buffer_add_unsigned(text, microseconds / 1000, width, ' ');
	buffer_add_char(text, '.');
	buffer_add_unsigned(text, microseconds % 1000, 3, '0');
	buffer_add_char(text, ' ');
}
