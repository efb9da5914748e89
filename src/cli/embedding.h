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
	struct image_store *store;	  /* May be NULL. */
	const atomic_bool *is_cancelled;

	struct buffer *text; /* Takes what compare would print. */
	size_t *bad_count;   /* Counts the recordings that were skipped or read only in part. */
};
