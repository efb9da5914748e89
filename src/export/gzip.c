#include "export/gzip.h"

#include <libdeflate.h>
#include <zlib.h>

#include "base/parallel.h"
#include "base/vector.h"

#define COMPRESSION_LEVEL 1
#define BLOCK_HEADER_BITS 3

/* What inflate() says in data_type. */
#define INFLATE_UNUSED_BITS 7
#define INFLATE_IN_LAST_BLOCK 64
#define INFLATE_BETWEEN_BLOCKS 128

struct gzip_worker {
	struct libdeflate_compressor *compressor;
	z_stream inflater;
	uint8_t *discarded;
};

struct gzip {
	struct output *out;
	unsigned threads;
	struct gzip_worker *workers;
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
	gzip->workers = must_zalloc(threads, sizeof(struct gzip_worker));
	buffer_add(&out->text, header, sizeof(header));
	return gzip;
}

static void start_worker(struct gzip_worker *worker)
{
	worker->compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	worker->discarded = must_alloc(GZIP_CHUNK_SIZE + 1);
	if (!worker->compressor || inflateInit2(&worker->inflater, -MAX_WBITS) != Z_OK)
		on_out_of_memory();
}

/*
 * libdeflate always ends its stream. Unmarks the last block, which zlib finds, and fills the last
 * byte with an empty stored block so that another chunk can follow.
 */
static void reopen_stream(struct gzip_worker *worker, struct buffer *chunk)
{
	static const uint8_t empty_length[] = { 0, 0, 0xff, 0xff };
	z_stream *inflater = &worker->inflater;
	uint8_t *bytes = (uint8_t *)chunk->data;
	size_t block_start, block_end = 0; /* In bits. */

	inflateReset(inflater);
	inflater->next_in = bytes;
	inflater->avail_in = (unsigned)chunk->size;
	inflater->next_out = worker->discarded;
	inflater->avail_out = GZIP_CHUNK_SIZE + 1;
	do {
		if (inflate(inflater, Z_BLOCK) != Z_OK ||
		    !(inflater->data_type & INFLATE_BETWEEN_BLOCKS))
			BUG("zlib refuses what libdeflate wrote");
		block_start = block_end;
		block_end = inflater->total_in * 8 - (inflater->data_type & INFLATE_UNUSED_BITS);
	} while (!(inflater->data_type & INFLATE_IN_LAST_BLOCK));

	bytes[block_start / 8] &= ~(1U << block_start % 8);
	if (block_end % 8)
		bytes[block_end / 8] &= (1U << block_end % 8) - 1;
	if (block_end + BLOCK_HEADER_BITS > chunk->size * 8)
		buffer_add_char(chunk, 0);
	buffer_add(chunk, empty_length, sizeof(empty_length));
}

static void compress_chunk(void *context, size_t index, unsigned worker_number)
{
	struct gzip *gzip = context;
	struct gzip_worker *worker = &gzip->workers[worker_number];
	struct bytes data =
		bytes_slice(buffer_bytes(&gzip->text), index * GZIP_CHUNK_SIZE, GZIP_CHUNK_SIZE);
	struct buffer *chunk = &gzip->chunks.items[index];
	size_t room;

	if (!worker->compressor)
		start_worker(worker);
	room = libdeflate_deflate_compress_bound(worker->compressor, data.size);
	chunk->size = 0;
	chunk->size = libdeflate_deflate_compress(worker->compressor, data.data, data.size,
						  buffer_reserve(chunk, room), room);
	reopen_stream(worker, chunk);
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
	for (unsigned i = 0; i < gzip->threads; i++) {
		libdeflate_free_compressor(gzip->workers[i].compressor);
		inflateEnd(&gzip->workers[i].inflater);
		free(gzip->workers[i].discarded);
	}
	vector_for_each(chunk, &gzip->chunks)
		buffer_free(chunk);
	vector_free(&gzip->chunks);
	free(gzip->workers);
	free(gzip);
}
