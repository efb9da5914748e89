/* Decompression of a whole piece of data. On success the caller frees out->data. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* Above the debug sections of the largest browsers. */
#define MAX_DECOMPRESSED_SIZE ((uint64_t)8 << 30)
/* The most that each format can make of one byte. */
#define DEFLATE_MAX_RATIO 1032
#define ZSTD_MAX_RATIO 32768

enum compression {
	COMPRESSION_ZLIB,
	COMPRESSION_DEFLATE, /* The same without its header, as in a zip file. */
	COMPRESSION_ZSTD,
};

/* Fails unless the data makes exactly size bytes. name is for the error. */
bool decompress_sized(const char *name, enum compression format, struct bytes packed, uint64_t size,
		      struct bytes *out, struct error *err);

#define ZSTD_FILE_MAGIC "\x28\xb5\x2f\xfd"
/* Above any kernel module or MiniDebugInfo. */
#define MAX_DECOMPRESSED_FILE_SIZE (1 << 30)

/* For the contents of a .gz, .xz or .zst file, which does not say how large it will be. */
bool is_compressed_file(struct bytes file);
bool decompress_file(const char *name, struct bytes file, struct bytes *out, struct error *err);
