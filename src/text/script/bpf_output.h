/* The bytes that a BPF program has put in a sample. */
#pragma once

#include "base/buffer.h"
#include "perfdata/event.h"

/* False for off-CPU samples, whose bytes are fields that have been read. */
bool event_has_bpf_output(const struct event *event);
/* Whole lines, after a line break. */
void script_print_bpf_output(struct bytes data, struct buffer *text);
