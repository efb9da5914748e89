#include "perfdata/scan/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <zstd_errors.h>

#define UNPACKED_ALLOWANCE ((uint64_t)64 << 20)

struct stream stream_of_mapping(struct bytes file, struct bytes records)
{
	return (struct stream){
		.kind = STREAM_MAPPED,
		.pos = records.data,
		.end = records.data,
		.end_offset = records.size ? (uint64_t)(records.data - file.data) : 0,
		.file = file,
		.rest = records,
	};
}

struct stream stream_of_pipe(int fd)
{
	/* Fewer and larger reads. It does not matter if this is refused. */
	fcntl(fd, F_SETPIPE_SZ, (int)CHUNK_SIZE);
	return (struct stream){ .kind = STREAM_PIPE, .fd = fd };
}

void stream_feed_zstd(struct stream *stream, struct bytes packed)
{
	stream->kind = STREAM_ZSTD;
	if (!stream->decompressor)
		stream->decompressor = must_have(ZSTD_createDCtx());
	stream->packed = (ZSTD_inBuffer){ packed.data, packed.size, 0 };
	stream->packed_total += packed.size;
}

void stream_close(struct stream *stream, struct chunk_pool *pool)
{
	chunk_let_go(pool, stream->chunk);
	ZSTD_freeDCtx(stream->decompressor);
	*stream = (struct stream){ 0 };
}

void stream_skip(struct stream *stream, uint64_t size)
{
	size_t now = (size_t)MIN(size, stream_at_hand(stream));

	if (now)
		stream->pos += now;
	stream->to_skip = size - now;
}

static void extend(struct stream *stream, size_t size)
{
	stream->end += size;
	stream->end_offset += size;
	if (stream->to_skip)
		stream_skip(stream, stream->to_skip);
}

static enum fill_result fill_mapped(struct stream *stream, struct chunk_pool *pool, size_t size)
{
	size_t skipped = (size_t)MIN(stream->to_skip, stream->rest.size);
	size_t more = skipped + MIN(MAX(size, CHUNK_SIZE), stream->rest.size - skipped);

	if (more) {
		stream->rest = bytes_slice(stream->rest, more, UINT64_MAX);
		extend(stream, more);
		chunk_let_go(pool, stream->chunk);
		stream->chunk = chunk_of_file(
			pool, stream->file, (struct bytes){ stream->pos, stream_at_hand(stream) });
	}
	return stream_at_hand(stream) >= size ? FILL_DONE : FILL_END;
}

static size_t room_from(const struct stream *stream, const uint8_t *place)
{
	return stream->chunk ? (size_t)(stream->chunk->data + stream->chunk->size - place) : 0;
}

static enum fill_result end_without_memory(struct stream *stream, struct chunk_pool *pool)
{
	pool->lacks_memory = true;
	stream->failure = "not enough memory";
	return FILL_END;
}

static bool move_to_new_buffer(struct stream *stream, struct chunk_pool *pool, size_t size)
{
	struct chunk *chunk = chunk_new_buffer(pool, size);
	size_t kept = stream_at_hand(stream);

	if (!chunk)
		return false;
	if (stream->chunk) {
		memcpy(chunk->data, stream->pos, kept);
		chunk_seal(pool, stream->chunk);
		chunk_let_go(pool, stream->chunk);
	}
	stream->chunk = chunk;
	stream->pos = chunk->data;
	stream->end = chunk->data + kept;
	return true;
}

static enum fill_result read_pipe(struct stream *stream, bool may_wait)
{
	struct pollfd input = { .fd = stream->fd, .events = POLLIN };
	ssize_t got;

	if (TEMP_FAILURE_RETRY(poll(&input, 1, may_wait ? -1 : 0)) == 0)
		return FILL_WOULD_WAIT;
	got = TEMP_FAILURE_RETRY(
		read(stream->fd, (void *)stream->end, room_from(stream, stream->end)));
	if (got < 0)
		stream->failure = strerror(errno);
	if (got <= 0)
		return FILL_END;
	extend(stream, (size_t)got);
	return FILL_DONE;
}

static enum fill_result unpack(struct stream *stream, struct chunk_pool *pool)
{
	ZSTD_outBuffer out = { (void *)stream->end, room_from(stream, stream->end), 0 };
	size_t result = ZSTD_decompressStream(stream->decompressor, &out, &stream->packed);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return end_without_memory(stream, pool);
	if (ZSTD_isError(result)) {
		stream->failure = "its compressed data is corrupt";
		return FILL_END;
	}
	extend(stream, out.pos);
	if (stream->end_offset > UNPACKED_ALLOWANCE + stream->packed_total * MAX_COMPRESSION_RATIO)
		stream->failure = "its compressed data expands past the limit";
	return out.pos || stream->packed.pos < stream->packed.size ? FILL_DONE : FILL_END;
}

enum fill_result stream_fill(struct stream *stream, struct chunk_pool *pool, size_t size,
			     bool may_wait)
{
	while (stream_at_hand(stream) < size) {
		enum fill_result result;

		if (stream->kind == STREAM_MAPPED)
			return fill_mapped(stream, pool, size);
		if (stream->failure)
			return FILL_END;
		if (room_from(stream, stream->pos) < size &&
		    !move_to_new_buffer(stream, pool, size))
			return end_without_memory(stream, pool);
		result = stream->kind == STREAM_PIPE ? read_pipe(stream, may_wait)
						     : unpack(stream, pool);
		if (result != FILL_DONE)
			return result;
	}
	return FILL_DONE;
}
