/*
 * The batches that are in flight, oldest first, and how far each has come. It takes no lock and
 * never looks inside a batch.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum flight_state {
	FLIGHT_RESOLVING,
	FLIGHT_PARKED, /* Resolved, and set aside until the names of its frames have been read. */
	FLIGHT_PREPARING,
	FLIGHT_READY, /* To go out, once all before it have. */
	FLIGHT_STATE_COUNT,
};

struct flight {
	struct batch *batch;
	enum flight_state state;
};

struct batch_window {
	struct flight *ring;
	size_t capacity, oldest, count;
	size_t count_in[FLIGHT_STATE_COUNT];
};

void batch_window_init(struct batch_window *window, size_t capacity);
void batch_window_free(struct batch_window *window);
/* There must be room. The result is resolving, and stays where it is until it is removed. */
struct flight *batch_window_add(struct batch_window *window, struct batch *batch);
void batch_window_set_state(struct batch_window *window, struct flight *flight,
			    enum flight_state state);
void batch_window_remove_oldest(struct batch_window *window);

/* Position 0 is the oldest. */
static inline struct flight *batch_window_at(const struct batch_window *window, size_t position)
{
	return &window->ring[(window->oldest + position) % window->capacity];
}
