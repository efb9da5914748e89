/*
 * Lazy work that one thread does while the others wait. Zeroed means not done. It is one word, as
 * every section and binary has some.
 *
 *	if (once_begin(&file->indexed)) {
 *		build_index(file);
 *		once_end(&file->indexed);
 *	}
 */
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum once_state {
	ONCE_PENDING,
	ONCE_RUNNING,
	ONCE_AWAITED,
	ONCE_DONE,
};

struct once {
	atomic_uint state;
};

static inline bool once_is_done(struct once *once)
{
	return atomic_load_explicit(&once->state, memory_order_acquire) == ONCE_DONE;
}

/* Does not wait: also false while another thread is at the work. */
static inline bool once_try_begin(struct once *once)
{
	unsigned seen = atomic_load_explicit(&once->state, memory_order_acquire);

	return seen == ONCE_PENDING &&
	       atomic_compare_exchange_strong(&once->state, &seen, ONCE_RUNNING);
}

static inline bool once_begin(struct once *once)
{
	while (!once_is_done(once)) {
		unsigned running = ONCE_RUNNING;

		if (once_try_begin(once))
			return true;
		atomic_compare_exchange_strong(&once->state, &running, ONCE_AWAITED);
		syscall(SYS_futex, &once->state, FUTEX_WAIT_PRIVATE, ONCE_AWAITED, NULL);
	}
	return false;
}

static inline void once_end(struct once *once)
{
	if (atomic_exchange(&once->state, ONCE_DONE) == ONCE_AWAITED)
		syscall(SYS_futex, &once->state, FUTEX_WAKE_PRIVATE, INT32_MAX);
}
