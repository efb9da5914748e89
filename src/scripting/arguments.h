/* What a tracepoint's handler is called with, up to the optional dict of the sample. */
#pragma once

#include "perfdata/payload.h"
#include "pipeline/batch.h"
#include "scripting/pickle.h"

/* For one event. Set the first two, and zero the rest. */
struct tracepoint_arguments {
	const struct payload_layout *layout;
	bool is_for_unhandled; /* The values are in a dict, as trace_unhandled() takes them. */
	const struct payload_field *pid;
	bool *is_binary; /* By field: an array of bytes that has turned out to be no text. */
	struct buffer scratch;
};

/* The payload must be whole. The stack is what the pickler has under callchain_key, or empty. */
void tracepoint_arguments_push(struct tracepoint_arguments *arguments, struct pickler *pickler,
			       const struct entry *entry, struct cursor payload,
			       const void *callchain_key);
void tracepoint_arguments_free(struct tracepoint_arguments *arguments);
