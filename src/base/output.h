/* Where a command's result goes. A regular file is staged: it appears at output_finish(). */
#pragma once

#include <sys/uio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/staged_file.h"

struct output {
	struct buffer text; /* Add here, and call output_drain() now and then. */
	int fd;
	int write_errno; /* Of the first failed write; later writes are dropped. */
	char *path;	 /* NULL for standard output. */
	bool is_staged;
	struct staged_file staged;
};

/* "-" is standard output. A path such as /dev/stdout writes on where that descriptor stands. */
bool output_open(struct output *out, const char *path, struct error *err);
/* For a file of our own: what was at the path is replaced, and its other names keep the old one. */
bool output_create(struct output *out, const char *path, mode_t mode, struct error *err);
/* Keeps a staged file from giving others any access that this mode does not. */
void output_limit_access(struct output *out, mode_t mode);
bool output_is_terminal(const struct output *out);
/* For a stream of text that may run to gigabytes. */
void output_expect_much(struct output *out);
/* Writes the pending text once there is enough of it. */
void output_drain(struct output *out);
/* Writes the pending text, then these bytes, without copying them. */
void output_write(struct output *out, const void *data, size_t size);
/* Likewise, for bytes that lie in several places. */
void output_write_parts(struct output *out, const struct iovec *parts, size_t count);

/* Each of these closes the output. */
bool output_finish(struct output *out, struct error *err);
void output_abandon(struct output *out);
