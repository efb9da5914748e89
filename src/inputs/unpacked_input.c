#include "inputs/unpacked_input.h"

#include <fcntl.h>
#include <unistd.h>

#include "archive/extract.h"
#include "archive/layout.h"
#include "base/file.h"
#include "base/output.h"
#include "inputs/decompressor.h"
#include "inputs/scratch.h"

#define MAX_DECOMPRESSED_GIB 256
#define MAX_LAYERS 3 /* Of compression, one inside the other. */
#define BLOCK_SIZE ((size_t)256 << 10)

/* One layer of compression on its way into a file. */
struct peeling {
	const char *name;
	struct mapped_file source;
	struct decompressor *decompressor;
	enum decompressed state;
	uint8_t *block;
	size_t block_size;
};

static void read_block(struct peeling *peeling)
{
	peeling->block_size = BLOCK_SIZE;
	peeling->state =
		decompressor_read(peeling->decompressor, peeling->block, &peeling->block_size);
}

static bool check_intact(const struct peeling *peeling, struct error *err)
{
	if (peeling->state == DECOMPRESSED_NO_MEMORY)
		return error_no_memory(err, "unpacking %s", peeling->name);
	if (peeling->state == DECOMPRESSED_TOO_WIDE)
		return error_set(err, ERROR_LIMIT,
				 "%s was compressed with too large a window; decompress it first",
				 peeling->name);
	return peeling->state != DECOMPRESSED_DAMAGED ||
	       error_set(err, ERROR_FORMAT, "%s is damaged; copy it again", peeling->name);
}

static bool write_blocks(struct peeling *peeling, struct output *out, struct error *err)
{
	for (uint64_t size = 0; size < (uint64_t)MAX_DECOMPRESSED_GIB << 30; size += BLOCK_SIZE) {
		output_write(out, peeling->block, peeling->block_size);
		if (peeling->state != DECOMPRESSED_MORE || out->write_errno)
			return check_intact(peeling, err);
		read_block(peeling);
	}
	return error_set(err, ERROR_LIMIT,
			 "%s holds more than %d GiB, the limit; decompress it first", peeling->name,
			 MAX_DECOMPRESSED_GIB);
}

/* The copy keeps the file's time, which headers show and binaries are checked against. */
static bool write_copy(struct peeling *peeling, const char *path, struct notes *notes,
		       struct error *err)
{
	const struct timespec times[] = { peeling->source.status.st_atim,
					  peeling->source.status.st_mtim };
	struct output out;

	if (!output_create(&out, path, S_IRUSR | S_IWUSR, err))
		return false;
	if (!write_blocks(peeling, &out, err)) {
		output_abandon(&out);
		return false;
	}
	if (!output_finish(&out, err))
		return error_reword(err, "cannot decompress %s: %s; set TMPDIR to another folder",
				    peeling->name, err->message);
	if (peeling->state == DECOMPRESSED_CUT)
		notes_add(notes, "%s is cut off, so only its start is used; copy it again",
			  peeling->name);
	utimensat(AT_FDCWD, path, times, 0);
	return true;
}

static char *find_member(const char *folder, const char *name)
{
	char *path = must_format("%s/%s", folder, name);

	if (access(path, F_OK) == 0)
		return path;
	free(path);
	return NULL;
}

static bool open_archive(struct unpacked_input *input, const char *name, struct notes *notes,
			 struct error *err)
{
	AUTO_FREE char *folder = must_format("%s/archive", input->folder);

	if (mkdir(folder, S_IRWXU) != 0)
		return error_errno(err, "cannot create %s: %m; set TMPDIR to another folder",
				   folder);
	if (!archive_extract(input->recording, name, folder, notes, err))
		return false;
	free(input->recording);
	input->recording = find_member(folder, MEMBER_RECORDING);
	input->kallsyms = find_member(folder, MEMBER_KALLSYMS);
	input->vmlinux = find_member(folder, MEMBER_VMLINUX);
	/* Even an absent one keeps this machine's files from standing in for the target's. */
	input->symfs = must_format("%s/" MEMBER_SYMFS, folder);
	return true;
}

static bool refuse_content(const struct peeling *peeling, struct error *err)
{
	if (peeling->state == DECOMPRESSED_CUT && !peeling->block_size)
		return error_set(err, ERROR_FORMAT, "%s is cut off; copy it again", peeling->name);
	return check_intact(peeling, err) &&
	       error_set(
		       err, ERROR_FORMAT,
		       "%s is compressed, but holds no recording or archive; if it is a tar file, "
		       "unpack it and name the folder",
		       peeling->name);
}

/* Replaces the input's recording with what it holds. Its first block tells what that is. */
static bool peel(struct unpacked_input *input, const char *name, unsigned layer,
		 struct notes *notes, struct error *err)
{
	AUTO_FREE uint8_t *block = must_alloc(BLOCK_SIZE);
	struct peeling peeling = { .name = name, .block = block };
	bool ok;

	if (!file_map(input->recording, &peeling.source, err))
		return false;
	peeling.decompressor = decompressor_new(peeling.source.bytes);
	read_block(&peeling);
	if (file_kind_of((struct bytes){ block, peeling.block_size }) != FILE_OF_OTHER_KIND) {
		free(input->recording);
		input->recording = must_format("%s/layer-%u", input->folder, layer);
		ok = write_copy(&peeling, input->recording, notes, err);
	} else if (file_kind_of(peeling.source.bytes) == FILE_ZSTD &&
		   peeling.state != DECOMPRESSED_TOO_WIDE) {
		ok = open_archive(input, name, notes, err);
	} else {
		ok = refuse_content(&peeling, err);
	}
	decompressor_free(peeling.decompressor);
	file_unmap(&peeling.source);
	return ok;
}

bool unpacked_input_open(struct unpacked_input *input, const char *path, const char *name,
			 const char *folder, struct notes *notes, struct error *err)
{
	*input = (struct unpacked_input){ .recording = must_strdup(path) };
	if (!folder)
		return true;
	if (mkdir(folder, S_IRWXU) != 0)
		return error_errno(err, "cannot create %s: %m; set TMPDIR to another folder",
				   folder);
	input->folder = must_strdup(folder);
	for (unsigned layer = 0;
	     !input->symfs && file_kind_is_compressed(file_kind_at(input->recording)); layer++) {
		if (layer == MAX_LAYERS)
			return error_set(
				err, ERROR_LIMIT,
				"%s is compressed more than %d times over; decompress it first",
				name, MAX_LAYERS);
		if (!peel(input, name, layer, notes, err))
			return false;
	}
	return true;
}

void unpacked_input_close(struct unpacked_input *input)
{
	if (input->folder)
		scratch_remove_folder(input->folder);
	unpacked_input_forget(input);
}

void unpacked_input_forget(struct unpacked_input *input)
{
	free(input->folder);
	free(input->recording);
	free(input->symfs);
	free(input->kallsyms);
	free(input->vmlinux);
	*input = (struct unpacked_input){ 0 };
}

void unpacked_input_add_lookups(const struct unpacked_input *input, struct lookup_options *options)
{
	if (!input->symfs)
		return;
	options->second_symfs = options->symfs;
	options->symfs = input->symfs;
	if (!options->kallsyms)
		options->kallsyms = input->kallsyms;
	if (!options->vmlinux)
		options->vmlinux = input->vmlinux;
}

void unpacked_input_rename_in(const struct unpacked_input *input, const char *name,
			      struct error *err)
{
	const char *at = input->folder ? strstr(err->message, input->recording) : NULL;

	if (at)
		error_describe(err, err->code, "%.*s%s%s", (int)(at - err->message), err->message,
			       name, at + strlen(input->recording));
}
