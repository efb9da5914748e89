#include "base/decompress.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/alloc.h"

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

static bool inflate_zlib(bool has_header, struct bytes packed, void *data, size_t size)
{
	struct libdeflate_decompressor *decompressor = must_have(libdeflate_alloc_decompressor());
	enum libdeflate_result result =
		(has_header ? libdeflate_zlib_decompress : libdeflate_deflate_decompress)(
			decompressor, packed.data, packed.size, data, size, NULL);

	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

static bool inflate_zstd(struct bytes packed, void *data, size_t size)
{
	ZSTD_DCtx *context = must_have(ZSTD_createDCtx());
	size_t result = ZSTD_decompressDCtx(context, data, size, packed.data, packed.size);

	ZSTD_freeDCtx(context);
	return result == size;
}

bool decompress_sized(const char *name, enum compression format, struct bytes packed, uint64_t size,
		      struct bytes *out, struct error *err)
{
	bool is_zstd = format == COMPRESSION_ZSTD;
	void *data;

	if (size && size <= MAX_DECOMPRESSED_SIZE &&
	    size / (is_zstd ? ZSTD_MAX_RATIO : DEFLATE_MAX_RATIO) <= packed.size) {
		data = size == (size_t)size ? allocate_output(size) : NULL;
		if (!data)
			return error_no_memory(err, "unpacking %s", name);
		if (is_zstd ? inflate_zstd(packed, data, size)
			    : inflate_zlib(format == COMPRESSION_ZLIB, packed, data, size)) {
			*out = (struct bytes){ data, size };
			return true;
		}
		free(data);
	}
	return error_set(err, ERROR_FORMAT, "%s is damaged", name);
}
