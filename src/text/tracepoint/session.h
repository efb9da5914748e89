#pragma once

#include "pipeline/batch.h"
#include "text/tracepoint/tracepoint.h"

/* A printer that names kernel functions as the session does. The caller owns it. */
struct tracepoint_printer *tracepoint_printer_of(struct session *session);
/* A profile's describe_payload, whose context is a printer. */
void tracepoint_describe(void *printer, const struct entry *entry, struct buffer *text);
