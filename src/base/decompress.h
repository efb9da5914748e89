/* Decompression of a whole piece of data. On success the caller frees out->data. */
#pragma once

#include "base/cursor.h"

/* Above the debug sections of the largest browsers. */
#define MAX_DECOMPRESSED_SIZE ((uint64_t)8 << 30)

enum compression {
	COMPRESSION_ZLIB,
	COMPRESSION_ZSTD,
};

/* False unless the data decompresses to exactly size bytes. */
bool decompress_sized(enum compression format, struct bytes packed, uint64_t size,
		      struct bytes *out);

#define ZSTD_FILE_MAGIC "\x28\xb5\x2f\xfd"
/* Above any kernel module or MiniDebugInfo. */
#define MAX_DECOMPRESSED_FILE_SIZE (1 << 30)

/* For the contents of a .gz, .xz or .zst file, which does not say how large it will be. */
bool is_compressed_file(struct bytes file);
bool decompress_file(struct bytes file, struct bytes *out);
