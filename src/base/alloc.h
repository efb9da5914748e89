/*
 * The must_ functions do not fail: they call on_out_of_memory(). They are for single items, and for
 * the tables that grow by one item for each that was read. A block whose size an input states, such
 * as a file's text or a decompressed section, takes a function that can fail, and gives an error.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/fatal.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sort callbacks. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define CACHE_LINE 64
#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* NULL on failure, which leaves the old memory as it was. */
void *try_resize(void *memory, size_t count, size_t size);
/* NULL on failure. */
void *try_zalloc(size_t count, size_t size);

/* For what a library has allocated: gives it back unless it is NULL. */
void *must_have(void *memory) __attribute__((returns_nonnull));
void *must_alloc(size_t size);
void *must_zalloc(size_t count, size_t size);
/*
 * For memory that is read all over before it is written, as a hash table is. Left to itself, each
 * page would fault twice, and the second fault interrupts the other threads.
 */
void *must_zalloc_resident(size_t count, size_t size);
void *must_resize(void *memory, size_t count, size_t size);
char *must_strdup(const char *text);
char *must_strndup(const char *text, size_t length);
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* For memory that will all be used. Small pages would cost a fault and a TLB entry for each. */
void prefer_huge_pages(void *memory, size_t size);

#define NEW(type) ((type *)must_zalloc(1, sizeof(type)))

static inline void free_at_scope_end(void *variable)
{
	free(*(void **)variable);
}

#define AUTO_FREE __attribute__((cleanup(free_at_scope_end)))
