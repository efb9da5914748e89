/*
 * Lazy work that one thread does while the others wait. Zeroed means not done.
 *
 *	if (once_begin(&file->indexed)) {
 *		build_index(file);
 *		once_end(&file->indexed);
 *	}
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct once {
	atomic_bool done;
	pthread_mutex_t lock;
};

static inline bool once_is_done(struct once *once)
{
	return atomic_load_explicit(&once->done, memory_order_acquire);
}

static inline bool once_keep_if_pending(struct once *once)
{
	if (!once_is_done(once))
		return true;
	pthread_mutex_unlock(&once->lock);
	return false;
}

static inline bool once_begin(struct once *once)
{
	if (once_is_done(once))
		return false;
	pthread_mutex_lock(&once->lock);
	return once_keep_if_pending(once);
}

/* Does not wait: also false while another thread is at the work. */
static inline bool once_try_begin(struct once *once)
{
	return !once_is_done(once) && pthread_mutex_trylock(&once->lock) == 0 &&
	       once_keep_if_pending(once);
}

static inline void once_end(struct once *once)
{
	atomic_store_explicit(&once->done, true, memory_order_release);
	pthread_mutex_unlock(&once->lock);
}
