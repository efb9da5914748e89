/* Input files, which are mapped read-only. */
#pragma once

#include <sys/stat.h>

#include "base/cursor.h"
#include "base/error.h"

/* A page fault maps its neighbours too, this far. */
#define FAULT_AROUND_SIZE ((size_t)64 << 10)

struct mapped_file {
	struct bytes bytes;
	struct stat status;
	bool is_copy; /* It was read, so file_drop_pages() would erase it. */
};

/*
 * As open(), for reading. A path under /proc/PID/root leads into a container, whose files are not
 * trusted: its links, and "..", resolve inside that root. All that follows goes by this rule.
 */
int file_open(const char *path, int flags);
bool file_is_in_container(const char *path);
/* As stat(). */
bool file_status(const char *path, struct stat *out);
bool file_is_regular(const char *path);
bool file_is_folder(const char *path);
/* Text that is the same for one file until it changes, by whatever path. The caller frees it. */
char *file_version(const char *path);
/* Fails for anything but a regular file, without waiting on a pipe or a device. */
bool file_map(const char *path, struct mapped_file *out, struct error *err);
/* The same, but a small file is read: a process may have only 65,530 mappings, of whole pages. */
bool file_map_or_read(const char *path, struct mapped_file *out, struct error *err);
/* Accepts a zeroed one. */
void file_unmap(struct mapped_file *file);
/* Reads a part's pages ahead of use. As with any read, a file that has shrunk raises SIGBUS. */
void file_map_pages(struct bytes part);
/* Takes the pages inside a part of a mapped file out of resident memory. They stay readable. */
void file_drop_pages(struct bytes part);
/* The same for a file that may be a copy or zeroed, and is then left alone. */
void file_drop_part(const struct mapped_file *file, struct bytes part);
