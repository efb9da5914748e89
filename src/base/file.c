#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel maps this much around the first page that is touched anyway. */
#define LARGEST_COPY ((off_t)64 << 10)

/* Of "/proc/PID/root/" at the start of a path; 0 if that is not there. */
static size_t root_length(const char *path)
{
	static const char before[] = "/proc/", after[] = "/root/";
	size_t length = strlen(before);

	if (strncmp(path, before, length) != 0)
		return 0;
	length += strspn(path + length, "0123456789");
	return strncmp(path + length, after, strlen(after)) == 0 ? length + strlen(after) : 0;
}

bool file_is_in_container(const char *path)
{
	return root_length(path);
}

int file_open(const char *path, int flags)
{
	struct open_how how = { .flags = (unsigned)(flags | O_CLOEXEC),
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	size_t length = root_length(path);
	AUTO_FREE char *root = length ? must_strndup(path, length) : NULL;
	int folder, fd, cause;

	if (!root)
		return open(path, flags | O_CLOEXEC);
	folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return -1;
	/* From the last slash of the root on, so that the rest is never empty. */
	fd = (int)syscall(SYS_openat2, folder, path + length - 1, &how, sizeof(how));
	cause = errno;
	close(folder);
	errno = cause;
	return fd;
}

bool file_status(const char *path, struct stat *out)
{
	bool ok;
	int fd;

	if (!file_is_in_container(path))
		return stat(path, out) == 0;
	fd = file_open(path, O_PATH);
	if (fd < 0)
		return false;
	ok = fstat(fd, out) == 0;
	close(fd);
	return ok;
}

bool file_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_regular(const char *path)
{
	struct stat status;

	return file_status(path, &status) && S_ISREG(status.st_mode);
}

char *file_version(const char *path)
{
	struct stat status;

	if (!file_status(path, &status))
		return must_strdup(path);
	return must_format("%jx %jx %jx %jx.%lx %jx.%lx", (uintmax_t)status.st_dev,
			   (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
			   (uintmax_t)status.st_mtime, status.st_mtim.tv_nsec,
			   (uintmax_t)status.st_ctime, status.st_ctim.tv_nsec);
}

static bool map_descriptor(int fd, const char *path, struct mapped_file *out, struct error *err)
{
	size_t size = (size_t)out->status.st_size;
	void *data;

	if (!size)
		return true;
	if ((off_t)size != out->status.st_size)
		return error_set(err, ERROR_LIMIT,
				 "%s is too large for a 32-bit machine; use a 64-bit one", path);
	data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return error_errno(err, "cannot map %s: %m", path);
	out->bytes = (struct bytes){ data, size };
	return true;
}

static bool read_descriptor(int fd, const char *path, struct mapped_file *out, struct error *err)
{
	uint8_t *copy = must_alloc((size_t)out->status.st_size);
	ssize_t size = read(fd, copy, (size_t)out->status.st_size);

	if (size <= 0) {
		free(copy);
		return size == 0 || error_errno(err, "cannot read %s: %m", path);
	}
	out->bytes = (struct bytes){ copy, (size_t)size };
	out->is_copy = true;
	return true;
}

static bool load(const char *path, off_t largest_copy, struct mapped_file *out, struct error *err)
{
	bool ok;
	int fd;

	*out = (struct mapped_file){ 0 };
	/* Merely opening a device can have effects, and a recording chooses these paths. */
	if (file_status(path, &out->status) && !S_ISREG(out->status.st_mode))
		return error_set(err, ERROR_FORMAT, "%s is not a regular file", path);
	fd = file_open(path, O_RDONLY | O_NONBLOCK);
	if (fd < 0)
		return error_errno(err, "cannot open %s: %m", path);
	if (fstat(fd, &out->status) != 0)
		ok = error_errno(err, "cannot read %s: %m", path);
	else if (out->status.st_size && out->status.st_size <= largest_copy)
		ok = read_descriptor(fd, path, out, err);
	else
		ok = map_descriptor(fd, path, out, err);
	close(fd);
	return ok;
}

bool file_map(const char *path, struct mapped_file *out, struct error *err)
{
	return load(path, 0, out, err);
}

bool file_map_or_read(const char *path, struct mapped_file *out, struct error *err)
{
	return load(path, LARGEST_COPY, out, err);
}

void file_unmap(struct mapped_file *file)
{
	if (file->is_copy)
		free((void *)file->bytes.data);
	else if (file->bytes.size)
		munmap((void *)file->bytes.data, file->bytes.size);
	file->bytes = (struct bytes){ 0 };
}

/* Asking the kernel to populate would have it go over each page a second time. */
void file_map_pages(struct bytes part)
{
	for (size_t i = 0; i < part.size; i += FAULT_AROUND_SIZE)
		(void)((const volatile uint8_t *)part.data)[i];
}

void file_drop_pages(struct bytes part)
{
	size_t page = (size_t)getpagesize(), lead = -(uintptr_t)part.data & (page - 1);

	if (part.size >= lead + page)
		madvise((void *)(part.data + lead), (part.size - lead) & ~(page - 1),
			MADV_DONTNEED);
}

void file_drop_part(const struct mapped_file *file, struct bytes part)
{
	if (file->bytes.size && !file->is_copy)
		file_drop_pages(part);
}
