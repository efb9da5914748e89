/* -D: the fields of the records, and the parts of samples, that no view reads. */
#pragma once

#include "base/buffer.h"
#include "perfdata/format.h"
#include "perfdata/record.h"

/* From the type's name to the end of the line. False, and no text, if script has the record's. */
bool dump_add_record(const struct record *record, const struct raw_record *raw,
		     struct buffer *text);
/* The values of a sample's READ field. */
void dump_add_counters(const struct event *event, struct bytes body, struct buffer *text);
