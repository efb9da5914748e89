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
