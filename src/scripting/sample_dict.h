/* The dict that perf gives to process_event(), and to a tracepoint's handler that asks for it. */
#pragma once

#include "pipeline/batch.h"
#include "scripting/pickle.h"

/* Set the first two, and zero the rest. */
struct sample_dict_writer {
	struct pickler *pickler;
	const struct arch *arch; /* May be NULL. */
	struct buffer scratch;
	uint64_t data_source; /* The last one, and its words. */
	struct buffer data_source_text;
};

/* The pickler must remember the sample's stack under callchain_key. */
void sample_dict_push(struct sample_dict_writer *writer, const struct batch *batch,
		      const struct entry *entry, const void *callchain_key);
void sample_dict_writer_free(struct sample_dict_writer *writer);
