#include "perfdata/scan/input.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#define THREAD_FILE_PREFIX "data."

static void add_records(struct input *input, struct bytes file, struct bytes records)
{
	vector_push(&input->streams, stream_of_mapping(file, records));
	input->size += records.size;
}

static struct mapped_file *add_file(struct input *input, const char *path)
{
	vector_push(&input->paths, must_strdup(path));
	return vector_add(&input->files);
}

static bool open_file(struct input *input, const char *path, struct metadata *metadata,
		      struct error *err)
{
	struct mapped_file *file = add_file(input, path);
	struct bytes records;

	if (!file_map(path, file, err) || !file_header_identify(metadata, file->bytes, err))
		return false;
	metadata->info.modified_at = file->status.st_mtime;
	if (metadata->info.is_pipe)
		records = bytes_slice(file->bytes, PIPE_HEADER_SIZE, UINT64_MAX);
	else if (!file_header_read(metadata, file->bytes, &records, &input->state, err))
		return false;
	add_records(input, file->bytes, records);
	/* These have no time, so they still come out first. */
	if (metadata->info.has_feature[FEATURE_SIMPLEPERF_INIT_MAP])
		add_records(input, file->bytes,
			    metadata->info.features[FEATURE_SIMPLEPERF_INIT_MAP]);
	return true;
}

static int is_thread_file(const struct dirent *entry)
{
	uint64_t number;

	return string_starts_with(entry->d_name, THREAD_FILE_PREFIX) &&
	       string_to_number(entry->d_name + strlen(THREAD_FILE_PREFIX), &number);
}

static bool open_thread_file(struct input *input, const char *directory, const char *name,
			     struct error *err)
{
	AUTO_FREE char *path = must_format("%s/%s", directory, name);
	struct mapped_file *file = add_file(input, path);

	if (!file_map(path, file, err))
		return false;
	add_records(input, file->bytes, file->bytes);
	return true;
}

/* perf record --threads writes data.0, data.1 and so on beside the header. */
static bool open_thread_files(struct input *input, const char *directory, struct error *err)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, is_thread_file, versionsort);
	bool ok = count <= MAX_DIRECTORY_FILES ||
		  error_set(err, ERROR_LIMIT,
			    "%s has more than %d data files, the limit; record with fewer threads",
			    directory, MAX_DIRECTORY_FILES);

	if (count < 0)
		return error_errno(err, "cannot list %s: %m", directory);
	for (int i = 0; i < count; i++) {
		AUTO_FREE char *expected = must_format(THREAD_FILE_PREFIX "%d", i);

		if (!string_equals(entries[i]->d_name, expected) && input->state == FILE_WHOLE)
			input->state = FILE_LACKS_THREADS;
		ok = ok && open_thread_file(input, directory, entries[i]->d_name, err);
		free(entries[i]);
	}
	free(entries);
	return ok;
}

/* The header of such a directory says so, and holds no samples itself. */
static bool check_not_alone(const struct input *input, const struct metadata *metadata,
			    struct error *err)
{
	struct cursor c = metadata_feature(metadata, FEATURE_DIRECTORY);

	return !cursor_u64(&c) || input->files.count > 1 ||
	       error_set(err, ERROR_FORMAT,
			 "%s is only the header of a `perf record --threads` recording; name the "
			 "directory that also holds data.0 and the rest",
			 metadata->info.path);
}

static bool open_directory(struct input *input, const char *directory, struct metadata *metadata,
			   struct error *err)
{
	AUTO_FREE char *header = must_format("%s/data", directory);
	AUTO_FREE char *kcore = must_format("%s/kcore_dir", directory);

	if (!file_is_regular(header))
		return error_set(
			err, ERROR_NOT_FOUND,
			"%s is a directory without a file named data; give a perf.data file, "
			"or a directory that perf record made",
			directory);
	metadata->info.is_directory = true;
	if (access(kcore, F_OK) == 0)
		metadata->info.kcore_directory = arena_strdup(&metadata->arena, kcore);
	return open_file(input, header, metadata, err) &&
	       open_thread_files(input, directory, err) && check_not_alone(input, metadata, err);
}

static bool open_pipe(struct input *input, struct metadata *metadata, struct chunk_pool *pool,
		      struct error *err)
{
	const char *path = metadata->info.path;
	struct stream *stream;

	if (isatty(input->fd))
		return error_set(
			err, ERROR_FORMAT,
			"%s is a terminal; pipe perf record -o - into it, or name a file with -i",
			path);
	vector_push(&input->streams, stream_of_pipe(input->fd));
	stream = vector_last(&input->streams);
	stream_fill(stream, pool, PIPE_HEADER_SIZE, true);
	if (stream->failure)
		return error_set(err, ERROR_SYSTEM, "cannot read %s: %s", path, stream->failure);
	if (!file_header_identify(metadata, (struct bytes){ stream->pos, stream_at_hand(stream) },
				  err))
		return false;
	if (!metadata->info.is_pipe)
		return error_set(
			err, ERROR_FORMAT,
			"%s is a pipe, but this recording was written to a file and ends with its "
			"metadata; name the file with -i, or record with -o -",
			path);
	metadata->info.modified_at = time(NULL);
	stream_skip(stream, PIPE_HEADER_SIZE);
	return true;
}

bool input_open(struct input *input, const char *path, struct metadata *metadata,
		struct chunk_pool *pool, struct error *err)
{
	struct stat status;

	metadata->info.path = arena_strdup(&metadata->arena, path);
	if (string_equals(path, "-")) {
		input->fd = STDIN_FILENO;
		if (fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode))
			return open_file(input, "/dev/stdin", metadata, err);
		return open_pipe(input, metadata, pool, err);
	}
	if (stat(path, &status) != 0)
		return error_errno(
			err,
			"cannot open %s: %m; name a recording with -i, or make one with perf record",
			path);
	if (S_ISDIR(status.st_mode))
		return open_directory(input, path, metadata, err);
	if (!S_ISFIFO(status.st_mode))
		return open_file(input, path, metadata, err) &&
		       check_not_alone(input, metadata, err);
	input->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (input->fd < 0)
		return error_errno(err, "cannot open %s: %m", path);
	input->owns_fd = true;
	return open_pipe(input, metadata, pool, err);
}

uint64_t input_bytes_read(const struct input *input)
{
	uint64_t read = input->size;

	vector_for_each(stream, &input->streams)
		read -= stream_unread(stream).size;
	return read;
}

bool input_has_changed(const struct input *input, const struct recording_info *info)
{
	bool may_grow = info->is_pipe || input->state != FILE_WHOLE;

	for (size_t i = 0; i < input->files.count; i++) {
		const struct stat *then = &input->files.items[i].status;
		struct stat now;

		if (stat(input->paths.items[i], &now) == 0 && now.st_dev == then->st_dev &&
		    now.st_ino == then->st_ino &&
		    (may_grow ? now.st_size < then->st_size : now.st_size != then->st_size))
			return true;
	}
	return false;
}

void input_close_streams(struct input *input, struct chunk_pool *pool)
{
	vector_for_each(stream, &input->streams)
		stream_close(stream, pool);
	vector_free(&input->streams);
}

void input_close(struct input *input)
{
	vector_for_each(file, &input->files)
		file_unmap(file);
	vector_free(&input->files);
	vector_for_each(path, &input->paths)
		free(*path);
	vector_free(&input->paths);
	if (input->owns_fd)
		close(input->fd);
}
