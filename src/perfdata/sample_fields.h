/* The parts of a sample that the reader itself needs. */
#pragma once

#include "base/buffer.h"
#include "perfdata/sample.h"

/* What READ holds: one counter, or all of a group. */
struct counter_values {
	struct cursor entries;
	size_t id_offset, entry_size; /* An entry starts with its value. */
};

/* c stands at the READ field and steps past it. */
struct counter_values counter_values_read(struct cursor *c, uint64_t read_format);

/* Whether the fields fill the body exactly, which bytes that only resemble a sample rarely do. */
bool sample_is_exact(const struct event *event, struct bytes body);
/* False unless the user part of the call chain is to come in a later record. */
bool sample_deferral_cookie(const struct sample_record *record, uint64_t *cookie);
/* Puts the task and the time that it slept in place of the BPF program's own. */
void sample_apply_off_cpu(struct record *record);
/*
 * Adds a body that decodes to the same payload, branches and memory fields. It has no registers,
 * stack, chain or counters, and 0 for all that struct record holds and for the instruction.
 */
void sample_add_stripped(struct buffer *out, const struct event *event, struct bytes body);
