/*
 * Where a command's result goes. A file has no name until output_finish(), so a failure or a
 * signal leaves nothing behind, and an older file of that name stays whole.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct output {
	struct buffer text; /* Add here, and call output_drain() now and then. */
	int fd;
	int write_errno; /* Of the first failed write; later writes are dropped. */
	char *path;	 /* NULL for standard output. */
	bool is_unnamed;
};

/* "-" is standard output. */
bool output_open(struct output *out, const char *path, struct error *err);
bool output_is_terminal(const struct output *out);
/* Writes the pending text once there is enough of it. */
void output_drain(struct output *out);
/* Writes the pending text, then these bytes, without copying them. */
void output_write(struct output *out, const void *data, size_t size);

/* Each of these closes the output. */
bool output_finish(struct output *out, struct error *err);
void output_abandon(struct output *out);
