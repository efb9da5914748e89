/*
 * Another program, started from an argv in the C locale. It dies with this process, however that
 * ends. One thread at a time may use a child; it need not be the one that started it.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Of one exchange with a child. */
struct child_limits {
	unsigned seconds;
	size_t output_size;
};

/*
 * Runs a program to its end with no input, and adds what it prints to output, and the start of its
 * standard error to complaint, which may be NULL. Fails, quoting that, unless it exits with 0
 * within the limits. argv ends with NULL; argv[0] is looked up on PATH. Descriptors that lack
 * O_CLOEXEC are inherited.
 */
bool child_run(const char *const *argv, struct child_limits limits, struct buffer *output,
	       struct buffer *complaint, struct error *err);

struct child;

/* For a program that answers questions. On success the caller owns *out. */
bool child_start(const char *const *argv, struct child_limits limits, struct child **out,
		 struct error *err);
/* Sends a short text and renews the limits. A child that is gone shows in child_read_line(). */
void child_ask(struct child *child, const char *question);
/* The line has no ending, and is writable and valid until the next call. */
bool child_read_line(struct child *child, char **line, struct error *err);
/* Kills the child if it still runs. Accepts NULL. */
void child_free(struct child *child);
