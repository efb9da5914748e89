#include "pipeline/batch_queue.h"

#define OWN_STOCK_SIZE 3
/* No batch is started while this many pieces of text wait. */
#define MOST_LENT_OUTPUTS 64

void batch_queue_init(struct batch_queue *queue, unsigned workers, size_t most_unparked,
		      size_t most_parked)
{
	size_t most_in_flight = most_unparked + most_parked;

	*queue = (struct batch_queue){ .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
				       .ring = must_zalloc(most_in_flight, sizeof(struct batch *)),
				       .most_unparked = most_unparked,
				       .ring_size = most_in_flight };
	while (queue->own_stocks.count < workers)
		vector_add(&queue->own_stocks);
}

static void stock_free(struct stock *stock)
{
	vector_for_each(batch, &stock->batches)
		batch_free(*batch);
	vector_for_each(output, &stock->outputs)
		buffer_free(output);
	vector_free(&stock->batches);
	vector_free(&stock->outputs);
}

void batch_queue_free(struct batch_queue *queue)
{
	vector_for_each(stock, &queue->own_stocks)
		stock_free(stock);
	vector_free(&queue->own_stocks);
	stock_free(&queue->common_stock);
	free(queue->ring);
}

static struct batch *take_batch(struct batch_queue *queue, unsigned worker)
{
	struct stock *stock = &queue->own_stocks.items[worker];

	if (!stock->batches.count)
		stock = &queue->common_stock;
	return stock->batches.count ? stock->batches.items[--stock->batches.count]
				    : NEW(struct batch);
}

static void put_back(struct batch_queue *queue, struct batch *batch)
{
	struct stock *own = &queue->own_stocks.items[batch->worker], *stock;

	vector_for_each(piece, &batch->pieces) {
		stock = own->outputs.count < OWN_STOCK_SIZE ? own : &queue->common_stock;
		vector_push(&stock->outputs, *piece);
	}
	queue->lent_outputs -= batch->pieces.count;
	batch->pieces.count = 0;
	stock = own->batches.count < OWN_STOCK_SIZE ? own : &queue->common_stock;
	vector_push(&stock->batches, batch);
}

/* The parked batches before the first that is being resolved. Their input can be paged out. */
static size_t count_settled(const struct batch_queue *queue, uint64_t *last_mark)
{
	size_t count = 0;

	for (size_t number = queue->emitted; count < queue->parked_count; number++) {
		const struct batch *batch = queue->ring[number % queue->ring_size];

		if (batch->state == BATCH_RESOLVING)
			break;
		if (batch->state == BATCH_PARKED) {
			*last_mark = batch->mark;
			count++;
		}
	}
	return count;
}

static bool has_room(const struct batch_queue *queue, size_t most_parked, uint64_t *parked_mark)
{
	size_t settled = count_settled(queue, parked_mark);

	return queue->lent_outputs < MOST_LENT_OUTPUTS &&
	       queue->claimed - queue->emitted < queue->most_unparked + MIN(settled, most_parked);
}

struct batch *batch_queue_claim(struct batch_queue *queue, unsigned worker, size_t most_parked,
				struct queue_marks *marks)
{
	struct batch *batch = NULL;

	pthread_mutex_lock(&queue->lock);
	marks->parked = 0;
	while (!has_room(queue, most_parked, &marks->parked))
		pthread_cond_wait(&queue->has_room, &queue->lock);
	if (!queue->is_stopped) {
		batch = take_batch(queue, worker);
		batch->worker = worker;
		batch->state = BATCH_RESOLVING;
		queue->ring[queue->claimed++ % queue->ring_size] = batch;
	}
	marks->emitted = queue->emitted_mark;
	pthread_mutex_unlock(&queue->lock);
	return batch;
}

void batch_queue_lend_output(struct batch_queue *queue, unsigned worker, struct batch *batch)
{
	struct stock *stock = &queue->own_stocks.items[worker];

	pthread_mutex_lock(&queue->lock);
	if (!stock->outputs.count)
		stock = &queue->common_stock;
	batch->output = stock->outputs.count ? stock->outputs.items[--stock->outputs.count]
					     : (struct buffer){ 0 };
	queue->lent_outputs++;
	batch->worker = worker;
	pthread_mutex_unlock(&queue->lock);
	batch->output.size = 0;
}

bool batch_queue_park(struct batch_queue *queue, struct batch *batch)
{
	bool parks;

	pthread_mutex_lock(&queue->lock);
	parks = batch->cold_binaries.count || queue->parked_count;
	batch->state = parks ? BATCH_PARKED : BATCH_PREPARING;
	if (parks) {
		queue->parked_count++;
		pthread_cond_signal(&queue->has_room);
	}
	pthread_mutex_unlock(&queue->lock);
	return parks;
}

static bool is_warm(const struct batch *batch, bool with_lines)
{
	vector_for_each(binary, &batch->cold_binaries) {
		if (!binary_is_warm(*binary, with_lines))
			return false;
	}
	return true;
}

struct batch *batch_queue_unpark(struct batch_queue *queue, bool with_lines, bool even_if_cold)
{
	struct batch *oldest = NULL;
	size_t end;

	pthread_mutex_lock(&queue->lock);
	/* Those further back must wait, or their texts would pile up behind a slow one. */
	end = queue->parked_count ? MIN(queue->claimed, queue->emitted + queue->most_unparked) : 0;
	for (size_t number = queue->emitted; number < end && !oldest; number++) {
		if (queue->ring[number % queue->ring_size]->state == BATCH_PARKED)
			oldest = queue->ring[number % queue->ring_size];
	}
	if (oldest && (even_if_cold || is_warm(oldest, with_lines))) {
		oldest->state = BATCH_PREPARING;
		queue->parked_count--;
	} else {
		oldest = NULL;
	}
	pthread_mutex_unlock(&queue->lock);
	return oldest;
}

static void retire(struct batch_queue *queue, struct batch *batch)
{
	queue->emitted++;
	queue->emitted_mark = batch->mark;
	put_back(queue, batch);
	pthread_cond_signal(&queue->has_room);
}

void batch_queue_finish(struct batch_queue *queue, struct batch *batch, batch_emit_fn *emit,
			void *context)
{
	pthread_mutex_lock(&queue->lock);
	batch->state = BATCH_READY;
	while (!queue->is_emitting && queue->emitted < queue->claimed) {
		struct batch *oldest = queue->ring[queue->emitted % queue->ring_size];
		bool goes_on = !queue->is_stopped;

		if (oldest->state != BATCH_READY)
			break;
		queue->is_emitting = true;
		pthread_mutex_unlock(&queue->lock);
		goes_on = goes_on && emit(context, oldest);
		pthread_mutex_lock(&queue->lock);
		queue->is_emitting = false;
		queue->is_stopped = !goes_on;
		retire(queue, oldest);
	}
	pthread_mutex_unlock(&queue->lock);
}
