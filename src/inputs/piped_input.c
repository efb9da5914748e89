#include "inputs/piped_input.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/strings.h"

#define DESCRIPTOR_PREFIX "/dev/fd/"
#define PEEK_PAUSE_MS 10
#define PIECE_SIZE ((size_t)64 << 10)

int inherited_pipe(const char *name)
{
	uint64_t fd = STDIN_FILENO;
	struct stat status;
	bool is_inherited = string_equals(name, "-") || string_equals(name, "/dev/stdin") ||
			    (string_starts_with(name, DESCRIPTOR_PREFIX) &&
			     string_to_number(name + strlen(DESCRIPTOR_PREFIX), &fd));

	if (!is_inherited || fd > INT_MAX || fstat((int)fd, &status) != 0)
		return -1;
	return S_ISFIFO(status.st_mode) ? (int)fd : -1;
}

enum file_kind pipe_peek_kind(int fd)
{
	uint8_t start[LONGEST_MAGIC];
	bool is_complete = false;
	ssize_t size;
	int copy[2];

	if (pipe2(copy, O_CLOEXEC) != 0)
		return FILE_OF_OTHER_KIND;
	/* Nothing wakes us when a pipe that is not empty gets more, so we look again. */
	for (;;) {
		size = tee(fd, copy[1], sizeof(start), 0);
		if (size > 0)
			size = read(copy[0], start, sizeof(start));
		if (size <= 0 || size == sizeof(start) || is_complete)
			break;
		is_complete = poll(&(struct pollfd){ .fd = fd }, 1, PEEK_PAUSE_MS) > 0;
	}
	close(copy[0]);
	close(copy[1]);
	return file_kind_of((struct bytes){ start, size > 0 ? (size_t)size : 0 });
}

bool pipe_save(int fd, const char *name, const char *path, struct error *err)
{
	AUTO_FREE uint8_t *piece = must_alloc(PIECE_SIZE);
	struct output out;
	ssize_t size = 0;

	if (!output_create(&out, path, S_IRUSR | S_IWUSR, err))
		return false;
	while (!out.write_errno && (size = TEMP_FAILURE_RETRY(read(fd, piece, PIECE_SIZE))) > 0)
		output_write(&out, piece, (size_t)size);
	if (size < 0) {
		error_describe_errno(err, "cannot read %s: %m", name);
		output_abandon(&out);
		return false;
	}
	return output_finish(&out, err) ||
	       error_reword(err, "cannot keep a copy of %s: %s; set TMPDIR to another folder", name,
			    err->message);
}
