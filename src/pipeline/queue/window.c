#include "pipeline/queue/window.h"

#include "base/alloc.h"

void batch_window_init(struct batch_window *window, size_t capacity)
{
	*window = (struct batch_window){ .ring = must_zalloc(capacity, sizeof(struct flight)),
					 .capacity = capacity };
}

void batch_window_free(struct batch_window *window)
{
	free(window->ring);
}

struct flight *batch_window_add(struct batch_window *window, struct batch *batch)
{
	struct flight *flight = batch_window_at(window, window->count++);

	*flight = (struct flight){ batch, FLIGHT_RESOLVING };
	window->count_in[FLIGHT_RESOLVING]++;
	return flight;
}

void batch_window_set_state(struct batch_window *window, struct flight *flight,
			    enum flight_state state)
{
	window->count_in[flight->state]--;
	window->count_in[state]++;
	flight->state = state;
}

void batch_window_remove_oldest(struct batch_window *window)
{
	window->count_in[batch_window_at(window, 0)->state]--;
	window->oldest = (window->oldest + 1) % window->capacity;
	window->count--;
}
