/* Turns a sample that reads counters into one sample for each counter that grew. */
#pragma once

#include "perfdata/metadata.h"
#include "perfdata/sample_fields.h"

/* Zeroed means that there is nothing to hand out. */
struct counter_reader {
	struct record sample;
	struct counter_values values;
	struct table last_values;
	struct arena arena;
};

static inline bool event_reads_counters(const struct event *event)
{
	return (event->attr.sample_type & SAMPLE_READ) && (event->attr.read_format & READ_ID);
}

static inline bool counters_are_pending(const struct counter_reader *reader)
{
	return cursor_left(&reader->values.entries);
}

void counters_start(struct counter_reader *reader, const struct record *sample);
/* False when the sample has no more. */
bool counters_next(struct counter_reader *reader, const struct metadata *metadata,
		   struct record *out);
void counters_free(struct counter_reader *reader);
