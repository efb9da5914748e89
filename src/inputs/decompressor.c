#include "inputs/decompressor.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/fatal.h"
#include "base/file.h"

#define XZ_MEMORY_LIMIT ((uint64_t)256 << 20)
#define GZIP_WINDOW (MAX_WBITS + 16) /* The 16 asks for gzip's header and checksum. */
#define INPUT_PIECE ((size_t)1 << 20)

struct decompressor {
	enum file_kind kind;
	struct bytes file;
	size_t position, dropped;
	bool is_between_streams; /* A file may hold several, one after another. */
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DCtx *zstd;
};

/* One call of a library, which changes both sizes to what it has used. */
struct exchange {
	const uint8_t *input;
	size_t input_size;
	uint8_t *output;
	size_t output_size;
};

static enum decompressed step_gzip(struct decompressor *decompressor, struct exchange *exchange)
{
	z_stream *stream = &decompressor->gzip;
	int result;

	if (decompressor->is_between_streams)
		inflateReset(stream);
	stream->next_in = exchange->input;
	stream->avail_in = (unsigned)exchange->input_size;
	stream->next_out = exchange->output;
	stream->avail_out = (unsigned)exchange->output_size;
	result = inflate(stream, Z_NO_FLUSH);
	if (result == Z_MEM_ERROR)
		on_out_of_memory();
	exchange->input_size -= stream->avail_in;
	exchange->output_size -= stream->avail_out;
	decompressor->is_between_streams = result == Z_STREAM_END;
	return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR
		       ? DECOMPRESSED_MORE
		       : DECOMPRESSED_DAMAGED;
}

static enum decompressed step_xz(struct decompressor *decompressor, struct exchange *exchange)
{
	lzma_stream *stream = &decompressor->xz;
	lzma_ret result;

	stream->next_in = exchange->input;
	stream->avail_in = exchange->input_size;
	stream->next_out = exchange->output;
	stream->avail_out = exchange->output_size;
	result = lzma_code(stream, exchange->input_size ? LZMA_RUN : LZMA_FINISH);
	exchange->input_size -= stream->avail_in;
	exchange->output_size -= stream->avail_out;
	decompressor->is_between_streams = result == LZMA_STREAM_END;
	if (result == LZMA_MEM_ERROR)
		return DECOMPRESSED_NO_MEMORY;
	if (result == LZMA_MEMLIMIT_ERROR)
		return DECOMPRESSED_TOO_WIDE;
	return result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR
		       ? DECOMPRESSED_MORE
		       : DECOMPRESSED_DAMAGED;
}

static enum decompressed step_zstd(struct decompressor *decompressor, struct exchange *exchange)
{
	ZSTD_inBuffer input = { exchange->input, exchange->input_size, 0 };
	ZSTD_outBuffer output = { exchange->output, exchange->output_size, 0 };
	size_t result = ZSTD_decompressStream(decompressor->zstd, &output, &input);
	ZSTD_ErrorCode code = ZSTD_getErrorCode(result);

	exchange->input_size = input.pos;
	exchange->output_size = output.pos;
	decompressor->is_between_streams = result == 0;
	if (code == ZSTD_error_memory_allocation)
		return DECOMPRESSED_NO_MEMORY;
	if (code == ZSTD_error_frameParameter_windowTooLarge)
		return DECOMPRESSED_TOO_WIDE;
	return ZSTD_isError(result) ? DECOMPRESSED_DAMAGED : DECOMPRESSED_MORE;
}

struct decompressor *decompressor_new(struct bytes file)
{
	struct decompressor *decompressor = NEW(struct decompressor);
	bool ok;

	decompressor->kind = file_kind_of(file);
	decompressor->file = file;
	if (decompressor->kind == FILE_GZIP) {
		ok = inflateInit2(&decompressor->gzip, GZIP_WINDOW) == Z_OK;
	} else if (decompressor->kind == FILE_XZ) {
		ok = lzma_stream_decoder(&decompressor->xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED) ==
		     LZMA_OK;
	} else {
		decompressor->zstd = ZSTD_createDCtx();
		ok = decompressor->zstd;
	}
	if (!ok)
		on_out_of_memory();
	return decompressor;
}

/* Each library accepts a state that was never started. */
void decompressor_free(struct decompressor *decompressor)
{
	inflateEnd(&decompressor->gzip);
	lzma_end(&decompressor->xz);
	ZSTD_freeDCtx(decompressor->zstd);
	free(decompressor);
}

/* Adds to *used. */
static enum decompressed step(struct decompressor *decompressor, uint8_t *data, size_t room,
			      size_t *used)
{
	struct bytes input = bytes_slice(decompressor->file, decompressor->position, INPUT_PIECE);
	struct exchange exchange = { input.data, input.size, data + *used, room - *used };
	enum decompressed result;

	if (!input.size && decompressor->is_between_streams)
		return DECOMPRESSED_ALL;
	result = decompressor->kind == FILE_GZIP ? step_gzip(decompressor, &exchange)
		 : decompressor->kind == FILE_XZ ? step_xz(decompressor, &exchange)
						 : step_zstd(decompressor, &exchange);
	decompressor->position += exchange.input_size;
	*used += exchange.output_size;
	if (result == DECOMPRESSED_MORE && !input.size && !exchange.output_size &&
	    !decompressor->is_between_streams)
		return DECOMPRESSED_CUT;
	return result;
}

enum decompressed decompressor_read(struct decompressor *decompressor, void *data, size_t *size)
{
	enum decompressed result = DECOMPRESSED_MORE;
	size_t room = *size;

	for (*size = 0; result == DECOMPRESSED_MORE && *size < room;)
		result = step(decompressor, data, room, size);
	for (; decompressor->dropped + INPUT_PIECE <= decompressor->position;
	     decompressor->dropped += INPUT_PIECE)
		file_drop_pages(
			bytes_slice(decompressor->file, decompressor->dropped, INPUT_PIECE));
	return result;
}
