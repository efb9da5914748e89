#pragma once

#include "base/buffer.h"
#include "perfdata/record.h"

/* "PERF_RECORD_...", for a record other than a sample, to the end of the line. */
void script_print_record(const struct record *record, struct buffer *text);
/* The field misc, of any record: its mode, then a letter for a data mapping, exec or switch. */
void script_print_misc(const struct record *record, struct buffer *text);
