/*
 * Batches and text buffers that are not in use. What a worker last wrote is in its core's cache,
 * so each worker keeps a few for itself. Any thread may call these.
 */
#pragma once

#include "pipeline/batch.h"

/* Few texts are in use at once, so they are kept apart from the batches. */
struct shelf {
	VECTOR(struct batch *) batches;
	VECTOR(struct buffer) texts;
};

struct batch_stock {
	pthread_mutex_t lock;
	VECTOR(struct shelf) own; /* By worker. */
	struct shelf common;
};

void batch_stock_init(struct batch_stock *stock, unsigned workers);
/* Everything must have been put back. */
void batch_stock_free(struct batch_stock *stock);

/* It still holds its last records, which only the thread that replays may let go of. */
struct batch *batch_stock_take(struct batch_stock *stock, unsigned worker);
/* Gives the batch an empty output, which is to end up among its pieces. */
void batch_stock_lend_output(struct batch_stock *stock, unsigned worker, struct batch *batch);
/* The batch and its pieces go to the worker that had it last. */
void batch_stock_put_back(struct batch_stock *stock, struct batch *batch);
