#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/alloc.h"
#include "base/decompress.h"

#define FIRST_RATIO 8
#define GROWTH 4
#define XZ_MEMORY_LIMIT ((uint64_t)256 << 20)

enum attempt {
	UNPACKED,
	NEEDS_ROOM,
	NO_MEMORY,
	DAMAGED,
};

/* *size is the room, and then what was used of it. */
typedef enum attempt unpack_fn(struct bytes file, void *data, size_t *size);

static enum attempt unpack_gzip(struct bytes file, void *data, size_t *size)
{
	struct libdeflate_decompressor *decompressor = must_have(libdeflate_alloc_decompressor());
	enum libdeflate_result result =
		libdeflate_gzip_decompress(decompressor, file.data, file.size, data, *size, size);

	libdeflate_free_decompressor(decompressor);
	if (result == LIBDEFLATE_SUCCESS)
		return UNPACKED;
	return result == LIBDEFLATE_INSUFFICIENT_SPACE ? NEEDS_ROOM : DAMAGED;
}

static enum attempt unpack_xz(struct bytes file, void *data, size_t *size)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret result = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
	bool is_full;

	stream.next_in = file.data;
	stream.avail_in = file.size;
	stream.next_out = data;
	stream.avail_out = *size;
	if (result == LZMA_OK)
		result = lzma_code(&stream, LZMA_FINISH);
	is_full = !stream.avail_out;
	*size -= stream.avail_out;
	lzma_end(&stream);
	if (result == LZMA_STREAM_END)
		return UNPACKED;
	if (result == LZMA_MEM_ERROR)
		return NO_MEMORY;
	return result == LZMA_OK && is_full ? NEEDS_ROOM : DAMAGED;
}

static enum attempt unpack_zstd(struct bytes file, void *data, size_t *size)
{
	*size = ZSTD_decompress(data, *size, file.data, file.size);
	if (!ZSTD_isError(*size))
		return UNPACKED;
	if (ZSTD_getErrorCode(*size) == ZSTD_error_memory_allocation)
		return NO_MEMORY;
	return ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static bool has_magic(struct bytes file, const char *magic)
{
	return file.size > strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

static unpack_fn *unpacker_for(struct bytes file)
{
	if (has_magic(file, "\x1f\x8b"))
		return unpack_gzip;
	if (has_magic(file, "\3757zXZ"))
		return unpack_xz;
	return has_magic(file, ZSTD_FILE_MAGIC) ? unpack_zstd : NULL;
}

bool is_compressed_file(struct bytes file)
{
	return unpacker_for(file);
}

bool decompress_file(const char *name, struct bytes file, struct bytes *out, struct error *err)
{
	unpack_fn *unpack = unpacker_for(file);

	for (uint64_t room = (uint64_t)file.size * FIRST_RATIO; unpack; room *= GROWTH) {
		size_t size = (size_t)MIN(room, MAX_DECOMPRESSED_FILE_SIZE);
		void *data = malloc(size);
		enum attempt attempt = data ? unpack(file, data, &size) : NO_MEMORY;

		if (attempt == UNPACKED) {
			*out = (struct bytes){ data, size };
			return true;
		}
		free(data);
		if (attempt == NO_MEMORY)
			return error_no_memory(err, "unpacking %s", name);
		if (attempt == DAMAGED)
			break;
		if (room >= MAX_DECOMPRESSED_FILE_SIZE)
			return error_set(err, ERROR_LIMIT,
					 "%s unpacks to more than %d MiB, the limit", name,
					 MAX_DECOMPRESSED_FILE_SIZE >> 20);
	}
	return error_set(err, ERROR_FORMAT, "%s is damaged", name);
}
