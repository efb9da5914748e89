/*
 * Formatting a batch would block its worker while another reads the symbols of a new binary, so
 * the batch is parked and the worker unwinds later ones. These are the rules for that.
 */
#pragma once

#include <stdbool.h>

#include "pipeline/queue/window.h"

/* Once one batch is parked, all are, so that the oldest is the first to be taken up again. */
bool parking_is_needed(const struct batch_window *window, bool is_cold);

/*
 * The parked batches that are older than any that is being resolved. Their input can be paged
 * out, so they cost little memory, and the window may grow by as many.
 */
struct settled_batches {
	size_t count;
	const struct batch *newest; /* NULL if there are none. */
};

struct settled_batches parking_find_settled(const struct batch_window *window);

/*
 * The oldest parked batch among the first reach of the window, or NULL. Those further back must
 * wait, or their texts would pile up behind a slow one.
 */
struct flight *parking_find_next(const struct batch_window *window, size_t reach);
