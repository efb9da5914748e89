#include "export/sink.h"

#include "export/gzip.h"

#define CHUNKS_PER_THREAD 2
#define MAX_PENDING_CHUNKS 64

bool sink_open(struct sink *sink, const char *path, bool compresses, unsigned threads,
	       struct error *err)
{
	*sink = (struct sink){ .drain_size = GZIP_CHUNK_SIZE };
	if (!output_open(&sink->out, path, err))
		return false;
	if (!compresses)
		return true;
	if (output_is_terminal(&sink->out)) {
		output_abandon(&sink->out);
		return error_usage(err,
				   "compressed data is not written to a terminal; give -o FILE");
	}
	sink->gzip = gzip_begin(&sink->out, threads);
	sink->drain_size *= MIN(threads * CHUNKS_PER_THREAD, MAX_PENDING_CHUNKS);
	return true;
}

static void pass_on(struct sink *sink, size_t size)
{
	struct buffer *text = &sink->text;

	if (!size)
		return;
	if (sink->gzip) {
		gzip_take(sink->gzip, text, size);
	} else {
		output_write(&sink->out, text->data, size);
		text->size = 0;
	}
}

void sink_flush(struct sink *sink)
{
	pass_on(sink, sink->text.size - (sink->gzip ? sink->text.size % GZIP_CHUNK_SIZE : 0));
}

void sink_write(struct sink *sink, const void *data, size_t size)
{
	if (sink->gzip) {
		buffer_add(&sink->text, data, size);
		sink_drain(sink);
	} else {
		sink_flush(sink);
		output_write(&sink->out, data, size);
	}
}

static void release(struct sink *sink)
{
	gzip_free(sink->gzip);
	buffer_free(&sink->text);
}

bool sink_finish(struct sink *sink, struct error *err)
{
	pass_on(sink, sink->text.size);
	if (sink->gzip)
		gzip_end(sink->gzip);
	release(sink);
	return output_finish(&sink->out, err);
}

void sink_abandon(struct sink *sink)
{
	release(sink);
	output_abandon(&sink->out);
}
