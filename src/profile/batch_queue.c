#include "profile/batch_queue.h"

void batch_queue_init(struct batch_queue *queue, size_t most_unparked, size_t most_parked)
{
	size_t most_in_flight = most_unparked + most_parked;

	*queue = (struct batch_queue){ .ring = must_zalloc(most_in_flight, sizeof(struct batch *)),
				       .most_unparked = most_unparked,
				       .ring_size = most_in_flight };
}

void batch_queue_free(struct batch_queue *queue)
{
	vector_for_each(batch, &queue->idle)
		batch_free(*batch);
	vector_for_each(output, &queue->idle_outputs)
		buffer_free(output);
	vector_free(&queue->idle);
	vector_free(&queue->idle_outputs);
	free(queue->ring);
}

struct batch *batch_queue_claim(struct batch_queue *queue, size_t most_parked,
				struct queue_marks *marks)
{
	struct batch *batch = NULL;

	pthread_mutex_lock(&queue->lock);
	while (queue->claimed - queue->emitted >=
	       queue->most_unparked + MIN(queue->parked_count, most_parked))
		pthread_cond_wait(&queue->has_room, &queue->lock);
	if (!queue->is_stopped) {
		batch = queue->idle.count ? queue->idle.items[--queue->idle.count]
					  : NEW(struct batch);
		batch->state = BATCH_IN_WORK;
		queue->ring[queue->claimed++ % queue->ring_size] = batch;
	}
	*marks = (struct queue_marks){ .emitted = queue->emitted_mark };
	for (size_t number = queue->emitted; number < queue->claimed; number++) {
		if (queue->ring[number % queue->ring_size]->state != BATCH_PARKED)
			break;
		marks->parked = queue->ring[number % queue->ring_size]->mark;
	}
	pthread_mutex_unlock(&queue->lock);
	return batch;
}

void batch_queue_lend_output(struct batch_queue *queue, struct batch *batch)
{
	pthread_mutex_lock(&queue->lock);
	if (queue->idle_outputs.count)
		batch->output = queue->idle_outputs.items[--queue->idle_outputs.count];
	pthread_mutex_unlock(&queue->lock);
	batch->output.size = 0;
}

bool batch_queue_park(struct batch_queue *queue, struct batch *batch)
{
	bool parks;

	pthread_mutex_lock(&queue->lock);
	parks = batch->cold_binaries.count || queue->parked_count;
	if (parks) {
		batch->state = BATCH_PARKED;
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
		oldest->state = BATCH_IN_WORK;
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
	if (batch->output.data)
		vector_push(&queue->idle_outputs, batch->output);
	batch->output = (struct buffer){ 0 };
	vector_push(&queue->idle, batch);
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
