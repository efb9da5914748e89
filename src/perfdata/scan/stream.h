/* A window that slides over the bytes of a mapped file, a pipe or a zstd stream. */
#pragma once

#include <zstd.h>

#include "perfdata/scan/chunks.h"

/* Real recordings stay far below this ratio, even those of one stack copied over and over. */
#define MAX_COMPRESSION_RATIO 10000

enum stream_kind {
	STREAM_MAPPED,
	STREAM_PIPE,
	STREAM_ZSTD,
};

struct stream {
	enum stream_kind kind;
	const uint8_t *pos, *end; /* What is at hand. The reader advances pos. */
	struct chunk *chunk;	  /* Keeps it alive. */
	uint64_t end_offset;	  /* Of end, in the whole stream. */
	uint64_t to_skip;	  /* Bytes past end that nobody wants. */
	const char *failure;	  /* Why it ended early, or NULL. */

	struct bytes file, rest; /* A mapping, and the records in it that follow end. */
	int fd;
	ZSTD_DCtx *decompressor;
	ZSTD_inBuffer packed; /* Borrowed. */
	uint64_t packed_total;
};

enum fill_result {
	FILL_DONE,
	FILL_WOULD_WAIT,
	FILL_END, /* For zstd: until it is fed more. */
};

struct stream stream_of_mapping(struct bytes file, struct bytes records);
struct stream stream_of_pipe(int fd);
void stream_feed_zstd(struct stream *stream, struct bytes packed);
void stream_close(struct stream *stream, struct chunk_pool *pool);

/* Brings size bytes to hand, or all that are left. It may move them to another chunk. */
enum fill_result stream_fill(struct stream *stream, struct chunk_pool *pool, size_t size,
			     bool may_wait);
void stream_skip(struct stream *stream, uint64_t size);

static inline size_t stream_at_hand(const struct stream *stream)
{
	return (size_t)(stream->end - stream->pos);
}

/* All that can be seen of what follows without reading: for a mapping, the whole rest. */
static inline struct bytes stream_unread(const struct stream *stream)
{
	return (struct bytes){ stream->pos, stream_at_hand(stream) + stream->rest.size };
}

static inline uint64_t stream_offset(const struct stream *stream)
{
	return stream->end_offset - stream_at_hand(stream);
}
