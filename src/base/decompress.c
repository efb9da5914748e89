#include "base/decompress.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/alloc.h"

/* The most that each format can make of one byte. */
#define DEFLATE_MAX_RATIO 1032
#define ZSTD_MAX_RATIO 32768

static void *allocate_output(size_t size)
{
	void *data;

	if (size < HUGE_PAGE_SIZE)
		return malloc(size);
	if (posix_memalign(&data, HUGE_PAGE_SIZE, size) != 0)
		return NULL;
	prefer_huge_pages(data, size);
	return data;
}

static bool inflate_zlib(struct bytes packed, void *data, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	bool ok =
		decompressor && libdeflate_zlib_decompress(decompressor, packed.data, packed.size,
							   data, size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(decompressor);
	return ok;
}

bool decompress_sized(enum compression format, struct bytes packed, uint64_t size,
		      struct bytes *out)
{
	bool is_zlib = format == COMPRESSION_ZLIB;
	void *data;

	if (!size || size > MAX_DECOMPRESSED_SIZE || size != (size_t)size ||
	    size / (is_zlib ? DEFLATE_MAX_RATIO : ZSTD_MAX_RATIO) > packed.size)
		return false;
	/* The size is the file's claim, so a refusal here is bad input, not the end. */
	data = allocate_output(size);
	if (!data)
		return false;
	if (is_zlib ? !inflate_zlib(packed, data, size)
		    : ZSTD_decompress(data, size, packed.data, packed.size) != size) {
		free(data);
		return false;
	}
	*out = (struct bytes){ data, size };
	return true;
}
