#include "unwind/frame_cache.h"

#define FIRST_COUNT 1024

static struct frame_cache_array *new_array(size_t count, struct frame_cache_array *outgrown)
{
	struct frame_cache_array *array =
		must_zalloc_resident(1, sizeof(*array) + count * sizeof(array->by_id[0]));

	array->outgrown = outgrown;
	array->count = count;
	for (size_t id = 0; outgrown && id < outgrown->count; id++)
		atomic_init(&array->by_id[id], outgrown->by_id[id]);
	return array;
}

void frame_cache_init(struct frame_cache *cache)
{
	*cache = (struct frame_cache){ .current = new_array(FIRST_COUNT, NULL),
				       .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP };
}

void frame_cache_free(struct frame_cache *cache)
{
	for (struct frame_cache_array *array = cache->current, *next; array; array = next) {
		next = array->outgrown;
		free(array);
	}
}

void frame_cache_put(struct frame_cache *cache, const struct frame *frame, const void *value)
{
	struct frame_cache_array *array;

	pthread_mutex_lock(&cache->lock);
	array = cache->current;
	if (frame->id >= array->count)
		cache->current = array = new_array((size_t)frame->id * 2, array);
	atomic_store_explicit(&array->by_id[frame->id], value, memory_order_release);
	pthread_mutex_unlock(&cache->lock);
}
