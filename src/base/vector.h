/* A growing array. Zeroed means empty. The macros evaluate the vector more than once. */
#pragma once

#include <string.h>

#include "base/alloc.h"

#define VECTOR(type) \
	struct { \
		type *items; \
		size_t count, capacity; \
	}

static inline void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (__builtin_expect(needed <= *capacity, 1))
		return items;
	*capacity = MAX(needed, MAX(*capacity * 2, 8));
	return must_resize(items, *capacity, item_size);
}

/* Makes room for this many more items. */
#define vector_reserve(v, more) \
	((v)->items = vector_grow((v)->items, &(v)->capacity, (v)->count + (more), \
				  sizeof(__typeof__(*(v)->items))))

#define vector_push(v, ...) \
	do { \
		__typeof__(*(v)->items) pushed_ = (__VA_ARGS__); \
		vector_reserve(v, 1); \
		(v)->items[(v)->count++] = pushed_; \
	} while (0)

/* Appends a zeroed item and points to it. */
#define vector_add(v) \
	(vector_reserve(v, 1), (__typeof__((v)->items))memset(&(v)->items[(v)->count++], 0, \
							      sizeof(__typeof__(*(v)->items))))

/* Gives back the room that is not in use. */
#define vector_shrink(v) \
	((v)->count ? (void)((v)->items = must_resize((v)->items, (v)->capacity = (v)->count, \
						      sizeof(__typeof__(*(v)->items)))) \
		    : (void)0)

#define vector_last(v) (&(v)->items[(v)->count - 1])

/* item is declared as a pointer to each item in turn. */
#define vector_for_each(item, v) \
	for (__typeof__(*(v)->items) *item = (v)->items; item && item < (v)->items + (v)->count; \
	     item++)

#define vector_sort(v, compare) \
	((v)->count ? qsort((v)->items, (v)->count, sizeof(__typeof__(*(v)->items)), compare) \
		    : (void)0)

#define vector_free(v) (free((v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))
