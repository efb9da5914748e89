/* Keeps the batches that are in flight in the recording's order. Any thread may call these. */
#pragma once

#include "profile/batch.h"

struct batch_queue {
	pthread_mutex_t lock;
	pthread_cond_t has_room;
	struct batch **ring; /* By the batch's number. */
	size_t ring_size, claimed, emitted;
	VECTOR(struct batch *) idle;
	VECTOR(struct buffer) idle_outputs; /* Few are in use at once, so they stay in the cache. */
	size_t parked_count;
	uint64_t emitted_mark;
	bool is_emitting, is_stopped;
};

void batch_queue_init(struct batch_queue *queue, size_t most_in_flight);
void batch_queue_free(struct batch_queue *queue);

/*
 * Waits for room, and gives an unused batch the next place. NULL once the queue is stopped.
 * *emitted_mark is that of the last batch that went out, and is left alone if none has.
 */
struct batch *batch_queue_claim(struct batch_queue *queue, uint64_t *emitted_mark);
void batch_queue_lend_output(struct batch_queue *queue, struct batch *batch);

/* Sets a batch aside until its binaries are warm. */
void batch_queue_park(struct batch_queue *queue, struct batch *batch);
/* The oldest parked batch, if it is warm or even_if_cold; else NULL. */
struct batch *batch_queue_unpark(struct batch_queue *queue, bool with_lines, bool even_if_cold);

/* Returning false stops the queue. */
typedef bool batch_emit_fn(void *context, struct batch *batch);
/* Marks a batch as ready and, unless another thread is doing so, emits all whose turn it is. */
void batch_queue_finish(struct batch_queue *queue, struct batch *batch, batch_emit_fn *emit,
			void *context);
