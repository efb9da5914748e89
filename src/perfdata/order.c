#include "perfdata/order.h"

void order_add(struct order_queue *queue, struct run run, uint64_t last_time)
{
	size_t place = queue->heap.count;

	run.number = queue->run_count++;
	chunk_hold(run.chunk);
	queue->newest_time = MAX(queue->newest_time, last_time);
	vector_push(&queue->heap, run);
	for (; place && run_precedes(&run, &queue->heap.items[(place - 1) / 2]);
	     place = (place - 1) / 2)
		queue->heap.items[place] = queue->heap.items[(place - 1) / 2];
	queue->heap.items[place] = run;
}

void order_end_round(struct order_queue *queue)
{
	queue->safe_time = queue->newest_time_of_last_round;
	queue->newest_time_of_last_round = queue->newest_time;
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
}

void order_remove_first(struct order_queue *queue, struct chunk_pool *pool)
{
	chunk_let_go(pool, queue->heap.items[0].chunk);
	queue->heap.items[0] = queue->heap.items[--queue->heap.count];
	order_sift_first(queue);
}

void order_free(struct order_queue *queue, struct chunk_pool *pool)
{
	vector_for_each(run, &queue->heap)
		chunk_let_go(pool, run->chunk);
	vector_free(&queue->heap);
}
