/*
 * What a program that runs our commands through libreperf gives them, beside the options. A command
 * that is embedded prints nothing.
 */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

struct embedding {
	const char *const *names; /* They stand for -i. */
	size_t name_count;
	const struct arguments *operands; /* For each operand, its own names and options. */
	const atomic_bool *is_cancelled;

	/* What outlasts the command, or NULL. Then so is the function that gives its trees. */
	struct image_store *store;
	struct symdirs *(*share_symdirs)(void *context, const char *const *roots, size_t count);
	void *context;

	struct buffer *text; /* Takes what compare would print. */
	size_t *bad_count;   /* Counts the recordings that were skipped or read only in part. */
};
