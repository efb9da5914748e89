#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strings.h"

#define DRAIN_SIZE ((size_t)256 << 10)

static int open_unnamed(const char *path)
{
	AUTO_FREE char *directory = path_directory(path);
	int fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);

	/* NFS and FAT have no unnamed files. */
	return fd < 0 && errno == EOPNOTSUPP ? memfd_create("output", MFD_CLOEXEC) : fd;
}

bool output_open(struct output *out, const char *path, struct error *err)
{
	struct stat status;

	*out = (struct output){ .fd = STDOUT_FILENO };
	if (string_equals(path, "-"))
		return true;
	/* A device or a pipe is written to, not replaced. */
	out->is_unnamed = stat(path, &status) != 0 || S_ISREG(status.st_mode);
	out->fd = out->is_unnamed ? open_unnamed(path) : open(path, O_WRONLY | O_CLOEXEC);
	if (out->fd < 0)
		return error_errno(err, "cannot write %s: %m; choose another place", path);
	out->path = realpath(path, NULL);
	if (!out->path)
		out->path = must_strdup(path);
	return true;
}

bool output_is_terminal(const struct output *out)
{
	return isatty(out->fd);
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
		}
	}
}

void output_write(struct output *out, const void *data, size_t size)
{
	write_all(out, out->text.data, out->text.size);
	out->text.size = 0;
	write_all(out, data, size);
}

void output_drain(struct output *out)
{
	if (out->text.size >= DRAIN_SIZE)
		output_write(out, NULL, 0);
}

static bool copy_to(int source, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	off_t offset = 0;
	ssize_t copied;

	if (fd < 0)
		return false;
	while ((copied = sendfile(fd, source, &offset, 1 << 30)) > 0)
		continue;
	return close(fd) == 0 && copied == 0;
}

static void give_name(struct output *out)
{
	AUTO_FREE char *unnamed = must_format("/proc/self/fd/%d", out->fd);
	AUTO_FREE char *temporary = must_format("%s.%d.tmp", out->path, (int)getpid());
	sigset_t all, before;
	bool named;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	named = linkat(AT_FDCWD, unnamed, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0 ||
		copy_to(out->fd, temporary);
	if (!named || rename(temporary, out->path) != 0) {
		out->write_errno = errno;
		unlink(temporary);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool output_finish(struct output *out, struct error *err)
{
	bool ok = true;

	output_write(out, NULL, 0);
	if (out->is_unnamed && !out->write_errno)
		give_name(out);
	if (out->write_errno)
		ok = error_set(err, error_code_of_errno(out->write_errno), "cannot write %s: %s",
			       out->path ? out->path : "standard output",
			       strerror(out->write_errno));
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
