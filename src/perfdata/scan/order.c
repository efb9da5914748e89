#include "perfdata/scan/order.h"

static inline bool run_precedes(const struct run *a, const struct run *b)
{
	return a->key.time != b->key.time ? a->key.time < b->key.time : a->number < b->number;
}

static void add_to_heap(struct order_queue *queue, struct run run, uint64_t last_time)
{
	size_t place = queue->heap.count;

	run.number = queue->run_count++;
	queue->newest_time = MAX(queue->newest_time, last_time);
	vector_push(&queue->heap, run);
	for (; place && run_precedes(&run, &queue->heap.items[(place - 1) / 2]);
	     place = (place - 1) / 2)
		queue->heap.items[place] = queue->heap.items[(place - 1) / 2];
	queue->heap.items[place] = run;
	queue->second_time = 0;
}

void order_add(struct order_queue *queue, struct run run, uint64_t last_time)
{
	chunk_hold(run.chunk);
	if (queue->is_reading_ahead)
		vector_push(&queue->early, (struct early_run){ run, .last_time = last_time });
	else
		add_to_heap(queue, run, last_time);
}

void order_end_round(struct order_queue *queue)
{
	if (queue->is_reading_ahead) {
		vector_add(&queue->early);
		return;
	}
	queue->safe_time = queue->newest_time_of_last_round;
	queue->newest_time_of_last_round = queue->newest_time;
}

void order_reach(struct order_queue *queue, uint64_t safe_time)
{
	if (queue->is_reading_ahead)
		vector_push(&queue->early,
			    (struct early_run){ .last_time = safe_time, .states_safe_time = true });
	else
		queue->safe_time = safe_time;
}

bool order_admit_early(struct order_queue *queue)
{
	const struct early_run *early;

	if (!queue->early.count)
		return false;
	early = &queue->early.items[queue->next_early++];
	if (early->run.chunk)
		add_to_heap(queue, early->run, early->last_time);
	else if (early->states_safe_time)
		order_reach(queue, early->last_time);
	else
		order_end_round(queue);
	if (queue->next_early == queue->early.count)
		queue->next_early = queue->early.count = 0;
	return true;
}

void order_force(struct order_queue *queue)
{
	uint64_t oldest = queue->heap.items[0].key.time;

	queue->safe_time = oldest + (queue->newest_time - oldest) / 2;
}

void order_sift_first(struct order_queue *queue)
{
	struct run *runs = queue->heap.items, moved = runs[0];
	size_t place = 0;

	for (size_t child = 1; child < queue->heap.count; child = 2 * place + 1) {
		if (child + 1 < queue->heap.count && run_precedes(&runs[child + 1], &runs[child]))
			child++;
		if (!run_precedes(&runs[child], &moved))
			break;
		runs[place] = runs[child];
		place = child;
	}
	runs[place] = moved;
	queue->second_time = queue->heap.count > 1 ? runs[1].key.time : UINT64_MAX;
	if (queue->heap.count > 2)
		queue->second_time = MIN(queue->second_time, runs[2].key.time);
}

void order_remove_first(struct order_queue *queue, struct chunk_pool *pool)
{
	chunk_let_go(pool, queue->heap.items[0].chunk);
	queue->heap.items[0] = queue->heap.items[--queue->heap.count];
	order_sift_first(queue);
}

void order_free(struct order_queue *queue, struct chunk_pool *pool)
{
	while (order_admit_early(queue))
		continue;
	vector_free(&queue->early);
	vector_for_each(run, &queue->heap)
		chunk_let_go(pool, run->chunk);
	vector_free(&queue->heap);
}
