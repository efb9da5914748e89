/* Reads a .gz, .xz or .zst file piece by piece, so that memory does not follow its size. */
#pragma once

#include "inputs/file_kind.h"

enum decompressed {
	DECOMPRESSED_MORE,
	DECOMPRESSED_ALL,
	DECOMPRESSED_CUT, /* The file ends too soon. What it gave is right. */
	DECOMPRESSED_DAMAGED,
	DECOMPRESSED_TOO_WIDE, /* It was made with a window that needs too much memory. */
	DECOMPRESSED_NO_MEMORY,
};

struct decompressor;

/* file is mapped and of a compressed kind. The caller owns the result, which borrows it. */
struct decompressor *decompressor_new(struct bytes file);
void decompressor_free(struct decompressor *decompressor);

/* *size is the room, and then what was used of it: all, if there is more to come. */
enum decompressed decompressor_read(struct decompressor *decompressor, void *data, size_t *size);
