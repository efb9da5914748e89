#include "base/output.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/strings.h"

#define DRAIN_SIZE ((size_t)256 << 10)
#define USUAL_PIPE_PAGES 16
#define LARGE_PIPE_SIZE (1 << 20)
#define MAX_LINKS 40 /* As in the kernel. */

/* The links in /proc stand for open files, and what they say is only a description. */
static bool is_in_proc(const char *path)
{
	AUTO_FREE char *folder = path_directory(path);
	struct statfs system;

	return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Unlike realpath(), it also follows a link to a file that does not exist yet. */
static char *follow_links(const char *start)
{
	char *path = must_strdup(start);

	for (int i = 0; i < MAX_LINKS && !is_in_proc(path); i++) {
		AUTO_FREE char *folder = path_directory(path);
		char target[PATH_MAX] = "";

		if (readlink(path, target, sizeof(target) - 1) < 0)
			break;
		free(path);
		path = target[0] == '/' ? must_strdup(target)
					: must_format("%s/%s", folder, target);
	}
	return path;
}

/* Ours is shared, so that writes keep their order with the shell's. Another's is added to. */
static int open_descriptor(const char *path, const struct stat *file)
{
	struct stat own;
	uint64_t fd;

	if (string_to_number(path_base_name(path), &fd) && fd <= INT_MAX &&
	    fstat((int)fd, &own) == 0 && own.st_dev == file->st_dev && own.st_ino == file->st_ino)
		return fcntl((int)fd, F_DUPFD_CLOEXEC, 0);
	return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* Gives -1 and sets errno on failure. */
static int open_destination(struct output *out, const char *given)
{
	struct stat status;
	bool exists = stat(given, &status) == 0;

	if (!exists && errno != ENOENT)
		return -1;
	if (is_in_proc(out->path))
		return exists ? open_descriptor(out->path, &status) : -1;
	/* A device or a pipe is written to, not replaced. */
	if (exists && !S_ISREG(status.st_mode))
		return open(given, O_WRONLY | O_CLOEXEC);
	out->is_staged = true;
	return staged_file_open(&out->staged, out->path);
}

static bool check_opened(struct output *out, const char *path, struct error *err)
{
	if (out->fd >= 0)
		return true;
	error_describe_errno(err, "cannot write %s: %m", path);
	free(out->path);
	out->path = NULL;
	return error_advise(err, "choose another place");
}

bool output_open(struct output *out, const char *path, struct error *err)
{
	*out = (struct output){
		.fd = STDOUT_FILENO,
		.staged = { .new_mode = DEFFILEMODE, .allowed_mode = ACCESSPERMS, .updates = true },
	};
	if (string_equals(path, "-"))
		return true;
	out->path = follow_links(path);
	out->fd = open_destination(out, path);
	return check_opened(out, path, err);
}

bool output_create(struct output *out, const char *path, mode_t mode, struct error *err)
{
	*out = (struct output){ .path = must_strdup(path),
				.is_staged = true,
				.staged = { .new_mode = mode, .allowed_mode = ACCESSPERMS } };
	out->fd = staged_file_open(&out->staged, path);
	return check_opened(out, path, err);
}

void output_limit_access(struct output *out, mode_t mode)
{
	struct stat status;

	out->staged.allowed_mode &= mode | S_IRWXU;
	if (out->is_staged && fstat(out->fd, &status) == 0)
		fchmod(out->fd, status.st_mode & out->staged.allowed_mode);
}

bool output_is_terminal(const struct output *out)
{
	return isatty(out->fd);
}

/* The kernel only says EFAULT of a mapped file that shrank. Reading it shows which one that is. */
static void touch_pages(const volatile char *data, size_t size)
{
	for (size_t i = 0; i < size; i += (size_t)getpagesize())
		(void)data[i];
	(void)data[size - 1];
}

static void write_all(struct output *out, const char *data, size_t size)
{
	while (size && !out->write_errno) {
		ssize_t written = write(out->fd, data, size);

		if (written >= 0) {
			data += written;
			size -= (size_t)written;
		} else if (errno != EINTR) {
			out->write_errno = errno;
			if (errno == EFAULT)
				touch_pages(data, size);
		}
	}
}

void output_write(struct output *out, const void *data, size_t size)
{
	write_all(out, out->text.data, out->text.size);
	out->text.size = 0;
	write_all(out, data, size);
}

void output_write_parts(struct output *out, const struct iovec *parts, size_t count)
{
	const struct iovec *end = count ? parts + count : parts;

	output_write(out, NULL, 0);
	while (parts != end && !out->write_errno) {
		ssize_t result = writev(out->fd, parts, (int)MIN(end - parts, IOV_MAX));
		size_t written = (size_t)MAX(result, 0);

		while (parts != end && written >= parts->iov_len)
			written -= (parts++)->iov_len;
		/* After a short or failed write, the plain way goes on or finds out why. */
		if (parts != end && (written || result <= 0)) {
			write_all(out, (const char *)parts->iov_base + written,
				  parts->iov_len - written);
			parts++;
		}
	}
}

void output_expect_much(struct output *out)
{
	/* With a pipe of the usual size, reader and writer take turns. Another size was chosen. */
	if (fcntl(out->fd, F_GETPIPE_SZ) == USUAL_PIPE_PAGES * getpagesize())
		fcntl(out->fd, F_SETPIPE_SZ, LARGE_PIPE_SIZE);
}

void output_drain(struct output *out)
{
	if (out->text.size >= DRAIN_SIZE)
		output_write(out, NULL, 0);
}

bool output_finish(struct output *out, struct error *err)
{
	bool ok = true;

	output_write(out, NULL, 0);
	if (out->is_staged && !out->write_errno &&
	    !staged_file_publish(&out->staged, out->fd, out->path))
		out->write_errno = errno;
	errno = out->write_errno;
	if (errno)
		ok = error_errno(err, "cannot write %s: %m", out->path ?: "standard output");
	output_abandon(out);
	return ok;
}

void output_abandon(struct output *out)
{
	if (out->path)
		close(out->fd);
	free(out->path);
	out->path = NULL;
	buffer_free(&out->text);
}
