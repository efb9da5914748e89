#include "locate/identity.h"

#include <fnmatch.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/strings.h"
#include "perfdata/record.h"

#define DELETED_SUFFIX " (deleted)"

char *identity_file_path(const struct binary_identity *identity)
{
	char *path = must_strdup(identity->path);

	if (string_ends_with(path, DELETED_SUFFIX))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	return path;
}

bool identity_is_injected(const struct binary_identity *identity)
{
	return fnmatch("jitted-[0-9]*-[0-9]*.so", path_base_name(identity->path), 0) == 0;
}

struct mapped_inode mapped_inode_of(const struct mmap_record *mmap)
{
	return (struct mapped_inode){ makedev(mmap->device_major, mmap->device_minor), mmap->inode,
				      (uint32_t)mmap->inode_generation };
}

bool mapped_inode_equals(const struct mapped_inode *a, const struct mapped_inode *b)
{
	return a->device == b->device && a->inode == b->inode &&
	       (a->generation == b->generation || !a->generation || !b->generation);
}
