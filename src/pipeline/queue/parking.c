#include "pipeline/queue/parking.h"

#include "base/alloc.h"

bool parking_is_needed(const struct batch_window *window, bool is_cold)
{
	return is_cold || window->count_in[FLIGHT_PARKED];
}

struct settled_batches parking_find_settled(const struct batch_window *window)
{
	struct settled_batches settled = { 0 };

	for (size_t position = 0; settled.count < window->count_in[FLIGHT_PARKED]; position++) {
		const struct flight *flight = batch_window_at(window, position);

		if (flight->state == FLIGHT_RESOLVING)
			break;
		if (flight->state == FLIGHT_PARKED)
			settled = (struct settled_batches){ settled.count + 1, flight->batch };
	}
	return settled;
}

struct flight *parking_find_next(const struct batch_window *window, size_t reach)
{
	size_t end = window->count_in[FLIGHT_PARKED] ? MIN(window->count, reach) : 0;

	for (size_t position = 0; position < end; position++) {
		if (batch_window_at(window, position)->state == FLIGHT_PARKED)
			return batch_window_at(window, position);
	}
	return NULL;
}
