/* Frames as users get them: with their own copies of all names, so that they outlast the binary. */
#pragma once

#include "api/reperf.h"
#include "base/arena.h"
#include "locate/binary.h"

/* An address and its inline chain. */
struct frame_copy {
	uint32_t count;
	/* The labels with nothing between them, and where each ends, as a table's column has them.
	 */
	uint32_t *label_ends;
	char *labels;
	size_t weight; /* Roughly its bytes in a table with every column. */
	struct reperf_frame frames[];
};

/* A copy that is valid UTF-8 with no control characters. NULL stays NULL. */
const char *printable_copy(struct arena *arena, const char *text);

/* Makes the copy of a text that may be NULL. */
typedef const char *text_copier(void *context, const char *text);

/* The chain's functions are demangled. */
const struct frame_copy *frame_copy_make(struct arena *arena, const struct binary *binary,
					 uint64_t address, const struct source_chain *chain,
					 text_copier *copy, void *context);
