#pragma once

#include "pipeline/batch.h"
#include "pipeline/dimension.h"
#include "text/tracepoint/tracepoint.h"

/* A printer that names kernel functions as the session does. The caller owns it. */
struct tracepoint_printer *tracepoint_printer_of(struct session *session);
/* The text that `script` prints for a tracepoint. */
extern const struct dimension dimension_payload;
