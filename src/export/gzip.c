#include "export/gzip.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include "base/parallel.h"
#include "base/vector.h"

#define COMPRESSION_LEVEL 2
/* More than what stored blocks add to data that does not compress. */
#define MOST_GROWTH 1024

struct gzip_worker {
	struct isal_zstream stream;
	uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

struct gzip {
	struct output *out;
	unsigned threads;
	struct gzip_worker **workers; /* Each is made on first use. */
	uint32_t checksum, size;
	struct parallel_job *job; /* Compresses the text into the chunks; NULL if there is none. */
	struct buffer text;
	VECTOR(struct buffer) chunks;
};

struct gzip *gzip_begin(struct output *out, unsigned threads)
{
	/* RFC 1952: deflate, no name and no time, made on Unix. */
	static const uint8_t header[] = { 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3 };
	struct gzip *gzip = NEW(struct gzip);

	gzip->out = out;
	gzip->threads = threads;
	gzip->workers = must_zalloc(threads, sizeof(struct gzip_worker *));
	buffer_add(&out->text, header, sizeof(header));
	return gzip;
}

/* A chunk ends on a whole byte and with no last block, so that another can follow. */
static void compress_chunk(void *context, size_t index, unsigned worker_number)
{
	struct gzip *gzip = context;
	struct bytes data =
		bytes_slice(buffer_bytes(&gzip->text), index * GZIP_CHUNK_SIZE, GZIP_CHUNK_SIZE);
	struct buffer *chunk = &gzip->chunks.items[index];
	struct gzip_worker *worker = gzip->workers[worker_number] ?: NEW(struct gzip_worker);
	struct isal_zstream *stream = &worker->stream;

	gzip->workers[worker_number] = worker;
	chunk->size = 0;
	isal_deflate_stateless_init(stream);
	stream->level = COMPRESSION_LEVEL;
	stream->level_buf = worker->tables;
	stream->level_buf_size = sizeof(worker->tables);
	stream->flush = FULL_FLUSH;
	stream->next_in = (uint8_t *)data.data;
	stream->avail_in = (uint32_t)data.size;
	stream->avail_out = (uint32_t)data.size + MOST_GROWTH;
	stream->next_out = (uint8_t *)buffer_reserve(chunk, stream->avail_out);
	if (isal_deflate_stateless(stream) != COMP_OK)
		BUG("a compressed chunk has no room");
	chunk->size = stream->total_out;
}

static size_t chunk_count(const struct gzip *gzip)
{
	return (gzip->text.size + GZIP_CHUNK_SIZE - 1) / GZIP_CHUNK_SIZE;
}

static void write_chunks(struct gzip *gzip)
{
	if (!gzip->job)
		return;
	parallel_finish(gzip->job);
	gzip->job = NULL;
	for (size_t i = 0; i < chunk_count(gzip); i++)
		output_write(gzip->out, gzip->chunks.items[i].data, gzip->chunks.items[i].size);
}

void gzip_take(struct gzip *gzip, struct buffer *text, size_t size)
{
	struct buffer rest;

	write_chunks(gzip);
	rest = gzip->text;
	rest.size = 0;
	buffer_add(&rest, text->data + size, text->size - size);
	gzip->text = *text;
	gzip->text.size = size;
	*text = rest;
	while (gzip->chunks.count < chunk_count(gzip))
		vector_add(&gzip->chunks);
	gzip->job = parallel_start(gzip->threads, chunk_count(gzip), compress_chunk, gzip);
	gzip->checksum = libdeflate_crc32(gzip->checksum, gzip->text.data, size);
	gzip->size += (uint32_t)size;
}

void gzip_end(struct gzip *gzip)
{
	static const uint8_t empty_last_block[] = { 3, 0 };
	uint32_t trailer[] = { htole32(gzip->checksum), htole32(gzip->size) };

	write_chunks(gzip);
	buffer_add(&gzip->out->text, empty_last_block, sizeof(empty_last_block));
	buffer_add(&gzip->out->text, trailer, sizeof(trailer));
}

void gzip_free(struct gzip *gzip)
{
	if (!gzip)
		return;
	if (gzip->job)
		parallel_finish(gzip->job);
	buffer_free(&gzip->text);
	for (unsigned i = 0; i < gzip->threads; i++)
		free(gzip->workers[i]);
	vector_for_each(chunk, &gzip->chunks)
		buffer_free(chunk);
	vector_free(&gzip->chunks);
	free(gzip->workers);
	free(gzip);
}
