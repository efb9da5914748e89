/* libtraceevent trusts formats and payloads. These checks come between it and a recording. */
#pragma once

#include <event-parse.h>

#include "perfdata/tracing_data.h"

/* Payloads are copied into this many bytes, since a field's offset and length have 16 bits each. */
#define PAYLOAD_ROOM ((size_t)3 << 16)

struct tep_handle *tracepoint_parser_new(const struct tracing_data *data);
/* NULL if the format cannot be used. */
struct tep_event *tracepoint_parse(struct tep_handle *parser,
				   const struct tracepoint_format *format);

/*
 * Parses and prints each format in a child process, and sets to NULL those that crash or hang it.
 */
void tracepoint_try_formats(const struct tracing_data *data,
			    const struct tracepoint_format **formats, size_t count);
/* Whether the record is of this event, and all that printing it reads lies within it. */
bool tracepoint_payload_fits(struct tep_event *event, struct tep_record *record);
