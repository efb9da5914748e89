/*
 * Puts records in time order. A recording is made of long runs that are in order already, one from
 * each CPU's buffer, so only the runs are kept, in a heap, and nothing is stored per record.
 */
#pragma once

#include "perfdata/chunks.h"
#include "perfdata/decode.h"

#define MAX_WAITING_RUNS (1 << 20)

/* Neighbouring records whose times do not fall. */
struct run {
	struct record_key key; /* Of the one at pos. */
	uint64_t number;       /* Settles ties, in file order. */
	const uint8_t *pos, *end;
	struct chunk *chunk;
};

/* Zeroed means empty. */
struct order_queue {
	VECTOR(struct run) heap;
	uint64_t run_count;
	uint64_t newest_time, newest_time_of_last_round;
	uint64_t safe_time; /* No record that is still unread is older. */
};

/* Takes a hold on the run's chunk. last_time is that of its last record. */
void order_add(struct order_queue *queue, struct run run, uint64_t last_time);
/* A round's records may be older than those of the round before, but not than any earlier ones. */
void order_end_round(struct order_queue *queue);
/* Gives up on the order of the older part of what waits. */
void order_force(struct order_queue *queue);
void order_sift_first(struct order_queue *queue);
void order_remove_first(struct order_queue *queue, struct chunk_pool *pool);
void order_free(struct order_queue *queue, struct chunk_pool *pool);

static inline bool run_precedes(const struct run *a, const struct run *b)
{
	return a->key.time != b->key.time ? a->key.time < b->key.time : a->number < b->number;
}

static inline bool order_has_ready(const struct order_queue *queue)
{
	return queue->heap.count && queue->heap.items[0].key.time <= queue->safe_time;
}

/* Takes the oldest record, which must be ready, and gives its event. */
static inline const struct event *
order_take(struct order_queue *queue, const struct metadata *metadata, struct raw_record *raw)
{
	struct run *run = queue->heap.items;
	const struct event *event = run->key.event;
	struct raw_record next;

	*raw = raw_record_at(run->pos, metadata->swap);
	run->pos += raw->size;
	if (run->pos == run->end)
		return event;
	next = raw_record_at(run->pos, metadata->swap);
	__builtin_prefetch(run->pos + next.size);
	run->key = decode_key(metadata, &next);
	return event;
}

/* Follows each order_take(), once its record's chunk is no longer needed. */
static inline void order_settle(struct order_queue *queue, struct chunk_pool *pool)
{
	const struct run *run = queue->heap.items;

	if (run->pos == run->end)
		order_remove_first(queue, pool);
	else if (queue->heap.count > 1 && (run_precedes(run + 1, run) ||
					   (queue->heap.count > 2 && run_precedes(run + 2, run))))
		order_sift_first(queue);
}
