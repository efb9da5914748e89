/* The file, pipe or directory that a recording is read from. */
#pragma once

#include "base/file.h"
#include "perfdata/file_header.h"
#include "perfdata/scan/stream.h"

#define MAX_DIRECTORY_FILES 16384

struct input {
	VECTOR(struct mapped_file) files;
	VECTOR(char *) paths;	       /* Of each of the files. */
	VECTOR(struct stream) streams; /* Of records, to be read one after the other. */
	enum file_state state;
	uint64_t size; /* 0 if unknown. */
	bool owns_fd;
	int fd;
};

/* Reads the header into metadata. Close a zeroed input even if this fails. */
bool input_open(struct input *input, const char *path, struct metadata *metadata,
		struct chunk_pool *pool, struct error *err);
uint64_t input_bytes_read(const struct input *input);
/* Growing is no change in a file that a recorder may still be writing. */
bool input_has_changed(const struct input *input, const struct recording_info *info);
/* The streams go before the pool is freed, and the files after it. */
void input_close_streams(struct input *input, struct chunk_pool *pool);
void input_close(struct input *input);
