/* An output that may be compressed on its way. */
#pragma once

#include "base/output.h"

struct sink {
	struct buffer text; /* Add here, and call sink_drain() now and then. */
	size_t drain_size;
	struct gzip *gzip;
	struct output out;
};

/* "-" is standard output. An open sink must not be moved. */
bool sink_open(struct sink *sink, const char *path, bool compresses, unsigned threads,
	       struct error *err);
/* Like adding to the text, but a large piece may be spared the copy. */
void sink_write(struct sink *sink, const void *data, size_t size);
/* For sink_drain(). */
void sink_flush(struct sink *sink);

static inline void sink_drain(struct sink *sink)
{
	if (sink->text.size >= sink->drain_size)
		sink_flush(sink);
}

/* Each of these closes the sink. */
bool sink_finish(struct sink *sink, struct error *err);
void sink_abandon(struct sink *sink);
