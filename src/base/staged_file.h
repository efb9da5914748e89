/*
 * A file that is written with no name and then put at its path, so that a failure or a signal
 * leaves nothing behind, and an older file there stays whole until then.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct staged_file {
	mode_t new_mode;     /* For a path that is free. The umask applies. */
	mode_t allowed_mode; /* The result has no other permissions, whatever was there. */
	/* An older file keeps its mode, owner, access list and other names, as under a shell's >.
	 */
	bool updates;
};

/* path must not be a symbolic link. Both set errno on failure, and the first then gives -1. */
int staged_file_open(const struct staged_file *staged, const char *path);
bool staged_file_publish(const struct staged_file *staged, int fd, const char *path);
