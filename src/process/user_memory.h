/* What one process has mapped, as the records so far tell. */
#pragma once

#include "process/jit_replay.h"

/* Zeroed is that of a process of which nothing is known. */
struct user_memory {
	struct space *space, *before_exec;
	struct jit_replay jit;
	const struct binary *program;
	unsigned bits; /* 32 or 64; 0 until a mapping has shown which. */
	/* Of a running container: its own, or else its parent's, which is likely the same. */
	const char *root;
	bool has_mapped_stored_symbols, has_sought_root, has_reused_pid;
};

void user_memory_free(struct user_memory *memory);

/* The child must be zeroed. */
void user_memory_fork(struct user_memory *child, struct user_memory *parent,
		      const struct record *record);
void user_memory_exec(struct user_memory *memory);
void user_memory_map(struct user_memory *memory, struct binary_set *binaries,
		     const struct record *record);
