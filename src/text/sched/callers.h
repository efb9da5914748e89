/* Stacks on one line, as in "do_nanosleep <- hrtimer_nanosleep". For one thread at a time. */
#pragma once

#include "pipeline/batch.h"

/* The frames that every switch starts with and that are left out: __schedule and schedule. */
#define SCHEDULER_FRAMES 2

/* Zero all but inlines to start. */
struct caller_printer {
	bool inlines;
	VECTOR(struct bytes) texts; /* By frame id. */
	struct arena arena;
};

void callers_print(struct caller_printer *printer, const struct batch *batch,
		   const struct entry *entry, struct buffer *text);
void caller_printer_free(struct caller_printer *printer);
