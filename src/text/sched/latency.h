/* The text of `sched latency`. */
#pragma once

#include "base/buffer.h"
#include "model/sched/delays.h"

/* The session has run. */
void latency_print(struct buffer *text, const struct delays *delays, const struct session *session);
void latency_print_histogram(struct buffer *text, const struct delays *delays, bool is_linear);
