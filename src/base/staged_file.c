#include "base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/strings.h"

#define ACCESS_LIST "system.posix_acl_access"
#define COPY_STEP (1 << 30)

static mode_t new_mode(const struct staged_file *staged)
{
	return staged->new_mode & staged->allowed_mode;
}

static bool is_folder_closed(int number)
{
	return number == EACCES || number == EPERM || number == EROFS;
}

int staged_file_open(const struct staged_file *staged, const char *path)
{
	AUTO_FREE char *folder = path_directory(path);
	int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, new_mode(staged)), failure = errno;

	if (fd >= 0)
		return fd;
	/* NFS and FAT have no unnamed files, and a file can be writable where its folder is not. */
	if (failure == EOPNOTSUPP ||
	    (staged->updates && is_folder_closed(failure) && access(path, W_OK) == 0))
		return memfd_create("output", MFD_CLOEXEC);
	errno = failure;
	return -1;
}

static bool copy_contents(int from, int to)
{
	off_t offset = 0;
	ssize_t copied;

	while ((copied = sendfile(to, from, &offset, COPY_STEP)) > 0)
		continue;
	return copied == 0 && ftruncate(to, offset) == 0;
}

/* NFS reports a full disk only on closing. */
static bool close_written(int fd, bool ok)
{
	int failure = errno;

	if (close(fd) != 0 && ok)
		return false;
	errno = failure;
	return ok;
}

/* Taking the room first keeps a full disk from leaving the file half old and half new. */
static bool reserve_room(int from, int to)
{
	off_t size = lseek(from, 0, SEEK_END);

	return fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
	       (errno != ENOSPC && errno != EDQUOT);
}

static bool overwrite(const struct staged_file *staged, int from, const char *path,
		      const struct stat *old)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	if (old->st_mode & ACCESSPERMS & ~staged->allowed_mode)
		fchmod(fd, old->st_mode & staged->allowed_mode);
	return close_written(fd, reserve_room(from, fd) && copy_contents(from, fd));
}

/* False if a part of it cannot be given. */
static bool take_access(const struct staged_file *staged, int fd, const struct stat *old)
{
	bool has_owner = fchown(fd, old->st_uid, old->st_gid) == 0;

	return fchmod(fd, old->st_mode & staged->allowed_mode) == 0 && has_owner;
}

/* old is NULL if there is no file to take after. */
static bool create_copy(const struct staged_file *staged, int from, const char *path,
			const struct stat *old)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      old ? S_IRUSR | S_IWUSR : new_mode(staged));

	if (fd < 0)
		return false;
	if (old)
		take_access(staged, fd, old);
	return close_written(fd, copy_contents(from, fd));
}

static bool replace(const struct staged_file *staged, int fd, const char *path,
		    const struct stat *old)
{
	AUTO_FREE char *unnamed = must_format("/proc/self/fd/%d", fd);
	AUTO_FREE char *folder = path_directory(path);
	/* Containers that share a folder often have the same ids, so the time is part of it. */
	AUTO_FREE char *temporary =
		must_format("%s/.reperf-%d-%" PRIx64, folder, (int)gettid(), clock_now());
	int failure;

	if ((linkat(AT_FDCWD, unnamed, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0 ||
	     create_copy(staged, fd, temporary, old)) &&
	    rename(temporary, path) == 0)
		return true;
	failure = errno;
	unlink(temporary);
	errno = failure;
	return false;
}

/* Whether the staged file could be made to pass for the old one. */
static bool can_stand_in(const struct staged_file *staged, int fd, const char *path,
			 const struct stat *old)
{
	return take_access(staged, fd, old) && old->st_nlink == 1 &&
	       getxattr(path, ACCESS_LIST, NULL, 0) <= 0 &&
	       fgetxattr(fd, ACCESS_LIST, NULL, 0) <= 0;
}

static bool publish(const struct staged_file *staged, int fd, const char *path)
{
	struct stat old;

	if (!staged->updates || stat(path, &old) != 0 || !S_ISREG(old.st_mode))
		return replace(staged, fd, path, NULL);
	if (!can_stand_in(staged, fd, path, &old) && access(path, W_OK) == 0)
		return overwrite(staged, fd, path, &old);
	/* A file that is mounted by itself, as in a container, is busy to rename(). */
	return replace(staged, fd, path, &old) ||
	       ((errno == EBUSY || is_folder_closed(errno)) && overwrite(staged, fd, path, &old));
}

bool staged_file_publish(const struct staged_file *staged, int fd, const char *path)
{
	sigset_t all, before;
	bool ok;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ok = publish(staged, fd, path);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ok;
}
