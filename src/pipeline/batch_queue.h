/* Keeps the batches that are in flight in the recording's order. Any thread may call these. */
#pragma once

#include "pipeline/batch.h"

/* Unused memory. Few outputs are in use at once, so they are lent apart from the batches. */
struct stock {
	VECTOR(struct batch *) batches;
	VECTOR(struct buffer) outputs;
};

struct batch_queue {
	pthread_mutex_t lock;
	pthread_cond_t has_room;
	struct batch **ring; /* By the batch's number. */
	size_t most_unparked;
	size_t ring_size, claimed, emitted;
	/* What a worker last wrote is in its core's cache, so it keeps a few for itself. */
	VECTOR(struct stock) own_stocks;
	struct stock common_stock;
	size_t parked_count, lent_outputs;
	uint64_t emitted_mark;
	bool is_emitting, is_stopped;
};

void batch_queue_init(struct batch_queue *queue, unsigned workers, size_t most_unparked,
		      size_t most_parked);
void batch_queue_free(struct batch_queue *queue);

/* Each is 0 if there is no such batch. */
struct queue_marks {
	uint64_t emitted; /* Of the last batch that went out. */
	uint64_t parked;  /* Of the last parked one up to which all are resolved. */
};

/* Waits for room, and gives an unused batch the next place. NULL once the queue is stopped. */
struct batch *batch_queue_claim(struct batch_queue *queue, unsigned worker, size_t most_parked,
				struct queue_marks *marks);
/* Gives the batch an empty output, which is taken back from its pieces once it has gone out. */
void batch_queue_lend_output(struct batch_queue *queue, unsigned worker, struct batch *batch);

/* Sets a batch aside if it has cold binaries or others are parked, and says whether it did. */
bool batch_queue_park(struct batch_queue *queue, struct batch *batch);
/* The oldest parked batch, if it is warm or even_if_cold; else NULL. */
struct batch *batch_queue_unpark(struct batch_queue *queue, bool with_lines, bool even_if_cold);

/* Returning false stops the queue. */
typedef bool batch_emit_fn(void *context, struct batch *batch);
/* Marks a batch as ready and, unless another thread is doing so, emits all whose turn it is. */
void batch_queue_finish(struct batch_queue *queue, struct batch *batch, batch_emit_fn *emit,
			void *context);
