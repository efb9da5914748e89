/* Where code comes from, in the words that recordings and profiles share. */
#pragma once

#include <stdbool.h>

enum binary_kind {
	BINARY_FILE,
	BINARY_VDSO,
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_BPF,
	BINARY_JIT,	/* A process's anonymous executable memory. */
	BINARY_NO_FILE, /* The heap, a stack, and addresses outside every mapping. */
};

static inline bool binary_kind_is_kernel(enum binary_kind kind)
{
	return kind == BINARY_KERNEL || kind == BINARY_MODULE || kind == BINARY_BPF;
}
