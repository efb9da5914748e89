#include "locate/evidence/inode.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "locate/evidence/running.h"

/* File systems hand a deleted file's inode number to the next one, with a new generation. */
static bool has_other_generation(int fd, uint32_t recorded)
{
	uint32_t generation[2] = { 0 }; /* The request is declared with a long, and fills an int. */

	return recorded && ioctl(fd, FS_IOC_GETVERSION, generation) == 0 &&
	       generation[0] != recorded;
}

/* What the kernel says of a mapping need not be what stat() says of the file. */
static bool is_same_when_mapped(int fd, const struct mapped_inode *mapped)
{
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	struct running_mapping own;
	bool is_same;

	if (page == MAP_FAILED)
		return false;
	is_same = running_mapping_at(getpid(), (uintptr_t)page, &own, NULL) &&
		  own.file.device == mapped->device && own.file.inode == mapped->inode;
	munmap(page, 1);
	return is_same;
}

/*
 * A device's number changes from one mount to the next, and btrfs and overlayfs show another than
 * the kernel records. So the inode counts for more, except on tmpfs, where each counts from 1.
 */
static enum inode_match compare_open(int fd, const struct mapped_inode *mapped)
{
	bool is_on_device, is_overlay;
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) != 0 || fstatfs(fd, &system) != 0)
		return INODE_UNKNOWN;
	is_on_device = status.st_dev == mapped->device;
	is_overlay = system.f_type == OVERLAYFS_SUPER_MAGIC;
	/* An overlay may put the layer's number in the upper bits. */
	if (is_overlay ? (uint32_t)status.st_ino == (uint32_t)mapped->inode
		       : status.st_ino == mapped->inode) {
		if (is_on_device || system.f_type != TMPFS_MAGIC)
			return has_other_generation(fd, mapped->generation) ? INODE_REPLACED
									    : INODE_SAME;
	} else if (is_same_when_mapped(fd, mapped)) {
		return INODE_SAME;
	}
	if (is_on_device || (uint32_t)system.f_type == BTRFS_SUPER_MAGIC)
		return INODE_REPLACED;
	/* Some kernels record the layer's disk and inode, and show them nowhere else. */
	return is_overlay && major(mapped->device) ? INODE_UNKNOWN : INODE_ELSEWHERE;
}

enum inode_match inode_compare(const struct mapped_inode *mapped, const char *path)
{
	int fd = mapped->inode && file_is_regular(path) ? file_open(path, O_RDONLY | O_NONBLOCK)
							: -1;
	enum inode_match match;

	if (fd < 0)
		return INODE_UNKNOWN;
	match = compare_open(fd, mapped);
	close(fd);
	return match;
}
