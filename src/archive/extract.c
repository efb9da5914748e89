#include "archive/extract.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "archive/layout.h"
#include "base/decompress.h"
#include "base/file.h"

#define MAX_UNPACKED_GIB 256
#define MAX_FILES 200000 /* With their folders. */
#define MAX_DEPTH 128
#define MAX_FORMAT_SIZE 4096
#define BLOCK_SIZE ((size_t)256 << 10)

struct unpacker {
	const char *path, *folder;
	struct archive *tar;
	ZSTD_DCtx *context;
	ZSTD_inBuffer input;
	size_t zstd_result; /* 0 at the end of a frame, whose checksum was then right. */
	char *tar_block, *member_block;
	uint64_t size, files;
	bool has_format, is_cut;
	struct error *err;
};

static la_ssize_t on_read(struct archive *tar __attribute__((unused)), void *context,
			  const void **data)
{
	struct unpacker *unpacker = context;
	ZSTD_outBuffer output = { unpacker->tar_block, BLOCK_SIZE, 0 };
	ZSTD_inBuffer *input = &unpacker->input;

	*data = unpacker->tar_block;
	while (!output.pos && (input->pos < input->size || unpacker->zstd_result)) {
		if (ZSTD_isError(unpacker->zstd_result) || unpacker->is_cut)
			return -1;
		unpacker->zstd_result = ZSTD_decompressStream(unpacker->context, &output, input);
		unpacker->is_cut = !output.pos && input->pos == input->size &&
				   unpacker->zstd_result && !ZSTD_isError(unpacker->zstd_result);
	}
	return (la_ssize_t)output.pos;
}

static bool fail_to_read(const struct unpacker *unpacker)
{
	if (ZSTD_getErrorCode(unpacker->zstd_result) == ZSTD_error_memory_allocation ||
	    archive_errno(unpacker->tar) == ENOMEM)
		return error_no_memory(unpacker->err, "unpacking %s", unpacker->path);
	if (unpacker->is_cut)
		return error_set(unpacker->err, ERROR_FORMAT, "%s is cut off; copy it again",
				 unpacker->path);
	if (unpacker->has_format || ZSTD_isError(unpacker->zstd_result))
		return error_set(unpacker->err, ERROR_FORMAT, "%s is damaged; copy it again",
				 unpacker->path);
	return error_set(
		unpacker->err, ERROR_FORMAT,
		"%s is zstd data, but no recording, and not from `reperf archive`; if it is a tar "
		"file, unpack it and name the folder",
		unpacker->path);
}

static bool stays_inside(const char *name)
{
	AUTO_FREE char *wrapped = must_format("/%s/", name);

	return name[0] != '/' && !strstr(wrapped, "/../");
}

static size_t depth_of(const char *name)
{
	size_t depth = 0;

	for (; *name; name++)
		depth += *name == '/';
	return depth;
}

static bool check_member(struct unpacker *unpacker, struct archive_entry *entry, const char *name)
{
	uint64_t size = (uint64_t)archive_entry_size(entry),
		 limit = (uint64_t)MAX_UNPACKED_GIB << 30;
	mode_t type = archive_entry_filetype(entry);
	struct statvfs space;

	if (!stays_inside(name) || (type != AE_IFREG && type != AE_IFDIR) ||
	    archive_entry_hardlink(entry))
		return error_set(unpacker->err, ERROR_FORMAT,
				 "%s is refused: its member '%.200s' is a link or special file, or "
				 "leads outside; make it again with `reperf archive`",
				 unpacker->path, name);
	if (size > limit - unpacker->size || ++unpacker->files > MAX_FILES ||
	    depth_of(name) > MAX_DEPTH)
		return error_set(unpacker->err, ERROR_LIMIT,
				 "%s is past the limit of %d GiB, %d files or %d nested folders",
				 unpacker->path, MAX_UNPACKED_GIB, MAX_FILES, MAX_DEPTH);
	unpacker->size += size;
	if (statvfs(unpacker->folder, &space) == 0 && space.f_blocks &&
	    size > (uint64_t)space.f_bavail * space.f_frsize)
		return error_set(unpacker->err, ERROR_RESOURCE,
				 "%s needs more room than %s has; set TMPDIR to a larger disk",
				 unpacker->path, unpacker->folder);
	return true;
}

static bool fail_to_write(const struct unpacker *unpacker, const char *path)
{
	return error_errno(unpacker->err, "cannot unpack %s to %.300s: %m", unpacker->path, path);
}

/* From the innermost folder outwards, as it mostly exists already. */
static bool make_parents(struct unpacker *unpacker, char *path)
{
	char *slash = strrchr(path, '/');
	bool ok = true;

	*slash = '\0';
	if (access(path, F_OK) != 0 && strlen(path) > strlen(unpacker->folder)) {
		unpacker->files++;
		ok = make_parents(unpacker, path) &&
		     (mkdir(path, 0700) == 0 || errno == EEXIST || fail_to_write(unpacker, path));
	}
	*slash = '/';
	return ok;
}

static bool copy_content(struct unpacker *unpacker, int fd, const char *path)
{
	la_ssize_t size;

	while ((size = archive_read_data(unpacker->tar, unpacker->member_block, BLOCK_SIZE)) > 0) {
		errno = ENOSPC; /* What a short write means. */
		if (write(fd, unpacker->member_block, (size_t)size) != size)
			return fail_to_write(unpacker, path);
	}
	return size == 0 || fail_to_read(unpacker);
}

static bool write_file(struct unpacker *unpacker, struct archive_entry *entry, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct timespec time = { .tv_sec = archive_entry_mtime(entry) };
	bool ok;

	if (fd < 0)
		return fail_to_write(unpacker, path);
	ok = copy_content(unpacker, fd, path);
	futimens(fd, (struct timespec[]){ time, time });
	close(fd);
	if (!ok)
		unlink(path);
	return ok;
}

static bool check_format(struct unpacker *unpacker)
{
	char text[MAX_FORMAT_SIZE] = "";
	uint64_t format;

	if (archive_read_data(unpacker->tar, text, sizeof(text) - 1) < 0)
		return fail_to_read(unpacker);
	text[strcspn(text, "\r\n")] = '\0';
	unpacker->has_format = true;
	if (!string_to_number(text, &format) || !format)
		return fail_to_read(unpacker);
	return format <= ARCHIVE_FORMAT ||
	       error_set(unpacker->err, ERROR_FORMAT,
			 "%s has archive format %" PRIu64
			 ", and this reperf reads up to %d; use a newer one",
			 unpacker->path, format, ARCHIVE_FORMAT);
}

static bool unpack_member(struct unpacker *unpacker, struct archive_entry *entry)
{
	const char *name = archive_entry_pathname(entry);
	bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
	AUTO_FREE char *path = NULL;

	if (!name)
		return fail_to_read(unpacker);
	if (!check_member(unpacker, entry, name))
		return false;
	if (string_equals(name, MEMBER_FORMAT) || string_equals(name, "./" MEMBER_FORMAT))
		return check_format(unpacker);
	path = must_format("%s/%s%s", unpacker->folder, name, is_folder ? "/" : "");
	return make_parents(unpacker, path) && (is_folder || write_file(unpacker, entry, path));
}

/* The checksum comes after the padding that ends a tar file. */
static bool check_end(struct unpacker *unpacker)
{
	const size_t most_padding = 64;
	const void *data;
	la_ssize_t size = 1;

	for (size_t i = 0; i < most_padding && size > 0; i++)
		size = on_read(unpacker->tar, unpacker, &data);
	return (size == 0 && unpacker->has_format) || fail_to_read(unpacker);
}

static bool unpack_all(struct unpacker *unpacker)
{
	struct archive_entry *entry;
	int result;

	archive_read_support_format_tar(unpacker->tar);
	if (archive_read_open(unpacker->tar, unpacker, NULL, on_read, NULL) != ARCHIVE_OK)
		return fail_to_read(unpacker);
	while ((result = archive_read_next_header(unpacker->tar, &entry)) != ARCHIVE_EOF) {
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return fail_to_read(unpacker);
		if (!unpack_member(unpacker, entry))
			return false;
	}
	return check_end(unpacker);
}

bool archive_extract(const char *path, const char *name, const char *folder, struct notes *notes,
		     struct error *err)
{
	AUTO_FREE char *recording = must_format("%s/" MEMBER_RECORDING, folder);
	struct unpacker unpacker = { .path = name, .folder = folder, .err = err };
	struct mapped_file file;
	bool ok;

	if (!file_map(path, &file, err))
		return false;
	unpacker.input = (ZSTD_inBuffer){ file.bytes.data, file.bytes.size, 0 };
	unpacker.tar = must_have(archive_read_new());
	unpacker.context = must_have(ZSTD_createDCtx());
	unpacker.tar_block = must_alloc(BLOCK_SIZE);
	unpacker.member_block = must_alloc(BLOCK_SIZE);
	ok = unpack_all(&unpacker);
	archive_read_free(unpacker.tar);
	ZSTD_freeDCtx(unpacker.context);
	free(unpacker.tar_block);
	free(unpacker.member_block);
	file_unmap(&file);

	if (access(recording, F_OK) != 0)
		return ok &&
		       error_set(err, ERROR_FORMAT, "%s holds no recording; make it again", name);
	if (ok || !unpacker.is_cut || !unpacker.has_format)
		return ok;
	notes_add(notes, "%s is cut off, so some of its files are missing; copy it again", name);
	return true;
}
