#include "pipeline/queue/queue.h"

#include "pipeline/queue/parking.h"

void batch_queue_init(struct batch_queue *queue, struct batch_stock *stock,
		      struct queue_limits limits)
{
	*queue = (struct batch_queue){ .limits = limits,
				       .stock = stock,
				       .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP };
	batch_window_init(&queue->window, limits.batches + limits.settled_batches);
}

void batch_queue_free(struct batch_queue *queue)
{
	batch_window_free(&queue->window);
}

/* Returns the settled batches as they are once there is room. */
static struct settled_batches wait_for_room(struct batch_queue *queue, size_t most_settled)
{
	for (;;) {
		struct settled_batches settled = parking_find_settled(&queue->window);

		if (queue->ready_pieces < queue->limits.pieces &&
		    queue->window.count < queue->limits.batches + MIN(settled.count, most_settled))
			return settled;
		pthread_cond_wait(&queue->has_room, &queue->lock);
	}
}

struct batch *batch_queue_claim(struct batch_queue *queue, unsigned worker, size_t most_settled,
				struct queue_marks *marks)
{
	struct settled_batches settled;
	struct batch *batch = NULL;

	pthread_mutex_lock(&queue->lock);
	settled = wait_for_room(queue, most_settled);
	*marks = (struct queue_marks){ queue->emitted_mark,
				       settled.newest ? settled.newest->mark : 0 };
	if (!queue->is_stopped) {
		batch = batch_stock_take(queue->stock, worker);
		batch->flight = batch_window_add(&queue->window, batch);
	}
	pthread_mutex_unlock(&queue->lock);
	return batch;
}

bool batch_queue_park(struct batch_queue *queue, struct batch *batch, bool is_cold)
{
	bool parks;

	pthread_mutex_lock(&queue->lock);
	parks = parking_is_needed(&queue->window, is_cold);
	batch_window_set_state(&queue->window, batch->flight,
			       parks ? FLIGHT_PARKED : FLIGHT_PREPARING);
	if (parks)
		pthread_cond_signal(&queue->has_room);
	pthread_mutex_unlock(&queue->lock);
	return parks;
}

struct batch *batch_queue_unpark(struct batch_queue *queue, batch_fn *is_warm, void *context)
{
	struct batch *batch = NULL;
	struct flight *next;

	pthread_mutex_lock(&queue->lock);
	next = parking_find_next(&queue->window, queue->limits.batches);
	if (next && (!is_warm || is_warm(context, next->batch))) {
		batch_window_set_state(&queue->window, next, FLIGHT_PREPARING);
		batch = next->batch;
	}
	pthread_mutex_unlock(&queue->lock);
	return batch;
}

static bool oldest_is_ready(const struct batch_queue *queue)
{
	return queue->window.count && batch_window_at(&queue->window, 0)->state == FLIGHT_READY;
}

/* The lock is given up for the time of the call to emit. */
static void emit_oldest(struct batch_queue *queue, batch_fn *emit, void *context)
{
	struct batch *batch = batch_window_at(&queue->window, 0)->batch;
	size_t pieces = batch->pieces.count;
	bool goes_on = !queue->is_stopped;

	queue->is_emitting = true;
	pthread_mutex_unlock(&queue->lock);
	goes_on = goes_on && emit(context, batch);
	pthread_mutex_lock(&queue->lock);
	queue->is_emitting = false;
	queue->is_stopped = !goes_on;
	queue->emitted_mark = batch->mark;
	queue->ready_pieces -= pieces;
	batch_window_remove_oldest(&queue->window);
	batch_stock_put_back(queue->stock, batch);
	pthread_cond_signal(&queue->has_room);
}

void batch_queue_finish(struct batch_queue *queue, struct batch *batch, batch_fn *emit,
			void *context)
{
	pthread_mutex_lock(&queue->lock);
	batch_window_set_state(&queue->window, batch->flight, FLIGHT_READY);
	queue->ready_pieces += batch->pieces.count;
	while (!queue->is_emitting && oldest_is_ready(queue))
		emit_oldest(queue, emit, context);
	pthread_mutex_unlock(&queue->lock);
}
