#pragma once

#include <stdint.h>

/* Any address will do. The asm keeps gcc from dropping calls of a function that only prefetches. */
static inline void prefetch_at(const void *start, uintptr_t offset)
{
	__builtin_prefetch((const void *)((uintptr_t)start + offset));
	__asm__ volatile("");
}

static inline void prefetch(const void *address)
{
	prefetch_at(address, 0);
}
