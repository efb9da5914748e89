/*
 * Remembers one pointer for each frame, for a user that works something out once a frame. Any
 * thread may get and put, and getting takes no lock. The user owns what the pointers point to.
 */
#pragma once

#include "unwind/frame.h"

/* Outgrown arrays are kept, as a thread may still be reading one. */
struct frame_cache_array {
	struct frame_cache_array *outgrown;
	size_t count;
	_Atomic(const void *) by_id[];
};

struct frame_cache {
	_Atomic(struct frame_cache_array *) current;
	char apart_from_writes[CACHE_LINE];
	pthread_mutex_t lock;
};

void frame_cache_init(struct frame_cache *cache);
void frame_cache_free(struct frame_cache *cache);
/* Replaces what the frame had. */
void frame_cache_put(struct frame_cache *cache, const struct frame *frame, const void *value);

/* NULL if nothing was put, or if another thread has only just done so. */
static inline const void *frame_cache_get(struct frame_cache *cache, const struct frame *frame)
{
	struct frame_cache_array *array =
		atomic_load_explicit(&cache->current, memory_order_acquire);

	if (frame->id >= array->count)
		return NULL;
	return atomic_load_explicit(&array->by_id[frame->id], memory_order_acquire);
}

/* Above the highest id that was put, by a factor of up to two. */
static inline size_t frame_cache_size(struct frame_cache *cache)
{
	return atomic_load_explicit(&cache->current, memory_order_acquire)->count;
}
