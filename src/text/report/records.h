/* What `report` says of the records themselves. Each reads the whole recording. */
#pragma once

#include "base/buffer.h"
#include "pipeline/session.h"

void report_print_stats(struct buffer *text, struct session *session, bool with_empty);
void report_print_tasks(struct buffer *text, struct session *session, bool with_mappings);
