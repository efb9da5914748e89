/*
 * Sends batches out in the order in which they were claimed, and holds back a worker that would
 * run too far ahead. Any thread may call these, but only one at a time may claim.
 */
#pragma once

#include "pipeline/queue/stock.h"
#include "pipeline/queue/window.h"

struct queue_limits {
	size_t batches;		/* In flight, besides the settled ones of parking.h. */
	size_t settled_batches; /* The most that any claim will allow. */
	size_t pieces;		/* Of text, in batches that are ready. */
};

struct batch_queue {
	struct queue_limits limits;
	struct batch_stock *stock;
	pthread_mutex_t lock;
	pthread_cond_t has_room;
	struct batch_window window;
	size_t ready_pieces;
	uint64_t emitted_mark;
	bool is_emitting, is_stopped;
};

/* It borrows stock, where batches come from and go back to. */
void batch_queue_init(struct batch_queue *queue, struct batch_stock *stock,
		      struct queue_limits limits);
void batch_queue_free(struct batch_queue *queue);

/* How much of the input is done with. Each is a batch's mark, or 0 if there is no such batch. */
struct queue_marks {
	uint64_t emitted; /* Of the last batch that went out. */
	uint64_t settled; /* Of the newest that is parked with all before it resolved. */
};

/* Waits for room, and gives an unused batch the next place. NULL once the queue is stopped. */
struct batch *batch_queue_claim(struct batch_queue *queue, unsigned worker, size_t most_settled,
				struct queue_marks *marks);

/* Sets a resolved batch aside if it or another must wait for names, and says whether it did. */
bool batch_queue_park(struct batch_queue *queue, struct batch *batch, bool is_cold);

typedef bool batch_fn(void *context, struct batch *batch);

/* Takes up the oldest parked batch, if is_warm is NULL or says so. Else it gives NULL. */
struct batch *batch_queue_unpark(struct batch_queue *queue, batch_fn *is_warm, void *context);
/*
 * Marks a batch as ready and, unless another thread is doing so, emits all whose turn it is. If
 * emit returns false the queue stops: it is not called again, and batches are just put back.
 */
void batch_queue_finish(struct batch_queue *queue, struct batch *batch, batch_fn *emit,
			void *context);
