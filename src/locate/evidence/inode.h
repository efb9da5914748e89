/* Whether a file of this machine is the one whose device and inode a mapping record gives. */
#pragma once

#include "locate/identity.h"

enum inode_match {
	INODE_UNKNOWN, /* Nothing was recorded, no file is there, or its file system hides it. */
	INODE_SAME,
	INODE_REPLACED,	 /* Another file of the same file system. */
	INODE_ELSEWHERE, /* What was mapped lay on another file system. */
};

enum inode_match inode_compare(const struct mapped_inode *mapped, const char *path);
