#include "archive/write.h"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#define PIECE_SIZE ((size_t)4 << 20)
#define BLOCK_SIZE (128 << 10)

/* libarchive's own zstd filter writes no checksum, so damage on the way would go unnoticed. */
struct compressor {
	ZSTD_CCtx *context;
	struct output *out;
};

static bool compress(struct compressor *compressor, const void *data, size_t size,
		     ZSTD_EndDirective directive)
{
	struct buffer *text = &compressor->out->text;
	ZSTD_inBuffer input = { data, size, 0 };
	size_t pending;

	do {
		ZSTD_outBuffer output = { buffer_reserve(text, BLOCK_SIZE), BLOCK_SIZE, 0 };

		pending = ZSTD_compressStream2(compressor->context, &output, &input, directive);
		if (ZSTD_isError(pending))
			return false;
		text->size += output.pos;
		output_drain(compressor->out);
	} while (input.pos < size || (directive == ZSTD_e_end && pending));
	return true;
}

static la_ssize_t on_write(struct archive *tar, void *compressor, const void *data, size_t size)
{
	if (compress(compressor, data, size, ZSTD_e_continue))
		return (la_ssize_t)size;
	/* With sound parameters, nothing else makes zstd fail. */
	archive_set_error(tar, ENOMEM, "no memory");
	return -1;
}

static bool write_member(struct archive *tar, const struct member *member, int64_t modified_at)
{
	struct archive_entry *entry = must_have(archive_entry_new());
	bool ok;

	archive_entry_copy_pathname(entry, member->name);
	archive_entry_set_mode(entry, member->is_folder ? AE_IFDIR | 0755 : AE_IFREG | 0644);
	archive_entry_set_size(entry, (la_int64_t)member->content.size);
	archive_entry_set_mtime(entry, (time_t)modified_at, 0);
	ok = archive_write_header(tar, entry) >= ARCHIVE_WARN;
	archive_entry_free(entry);
	for (size_t done = 0; ok && done < member->content.size; done += PIECE_SIZE) {
		struct bytes piece = bytes_slice(member->content, done, PIECE_SIZE);

		ok = archive_write_data(tar, piece.data, piece.size) == (la_ssize_t)piece.size;
		if (member->file.bytes.size)
			file_drop_pages(piece);
	}
	return ok;
}

bool archive_write(const struct members *members, int64_t modified_at, unsigned threads,
		   struct output *out, struct error *err)
{
	struct compressor compressor = { must_have(ZSTD_createCCtx()), out };
	struct archive *tar = must_have(archive_write_new());
	bool ok;

	ZSTD_CCtx_setParameter(compressor.context, ZSTD_c_checksumFlag, true);
	ZSTD_CCtx_setParameter(compressor.context, ZSTD_c_nbWorkers, (int)threads);
	/* GNU's format holds a name as bytes, whatever the locale. */
	archive_write_set_format_gnutar(tar);
	ok = archive_write_open(tar, &compressor, NULL, on_write, NULL) == ARCHIVE_OK;
	vector_for_each(member, &members->all)
		ok = ok && write_member(tar, member, modified_at);
	ok = ok && archive_write_close(tar) == ARCHIVE_OK &&
	     compress(&compressor, NULL, 0, ZSTD_e_end);
	if (!ok && archive_error_string(tar) && archive_errno(tar) != ENOMEM)
		error_describe(err, ERROR_SYSTEM, "cannot write the archive: %s",
			       archive_error_string(tar));
	else if (!ok)
		ok = error_no_memory(err, "compressing with %u threads", threads);
	archive_write_free(tar);
	ZSTD_freeCCtx(compressor.context);
	return ok;
}
