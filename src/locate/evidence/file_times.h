/*
 * perf takes a path's build id when the recording ends, so the id is no proof against a file that
 * was written meanwhile, or that only shares the path. The file's times may show that.
 */
#pragma once

#include "locate/evidence/inode.h"
#include "locate/locate.h"

/* Adds a sign to an image that was found. status and match are of the file now at path. */
void weigh_times(const struct sought *sought, const char *path, const struct stat *status,
		 enum inode_match match, struct located *found);
