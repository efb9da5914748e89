/*
 * Puts records in time order. A recording is made of long runs that are in order already, one from
 * each CPU's buffer, so only the runs are kept, in a heap, and nothing is stored per record.
 */
#pragma once

#include "perfdata/decode.h"
#include "perfdata/scan/chunks.h"

#define MAX_WAITING_RUNS (1 << 20)
#define TAKE_PREFETCH_DISTANCE 1024

/* Neighbouring records whose times do not fall. */
struct run {
	struct record_key key; /* Of the one at pos. */
	uint64_t number;       /* Settles ties, in file order. */
	const uint8_t *pos, *end;
	struct chunk *chunk;
};

/* Without a chunk, it stands for the end of a round. */
struct early_run {
	struct run run;
	uint64_t last_time;
	bool states_safe_time; /* It stands for order_reach(), with last_time. */
};

/* Zeroed means empty. */
struct order_queue {
	VECTOR(struct run) heap;
	/* Runs that were read ahead. They join the heap when a reading in step would have met them.
	 */
	VECTOR(struct early_run) early;
	size_t next_early;
	bool is_reading_ahead;
	uint64_t run_count;
	uint64_t second_time; /* Up to this time, the first run stays first. */
	uint64_t newest_time, newest_time_of_last_round;
	uint64_t safe_time; /* No record that is still unread is older. */
	bool saw_change;    /* A record was no longer what the scan had found. */
};

/* Takes a hold on the run's chunk. last_time is that of its last record. */
void order_add(struct order_queue *queue, struct run run, uint64_t last_time);
/* A round's records may be older than those of the round before, but not than any earlier ones. */
void order_end_round(struct order_queue *queue);
/* In place of rounds: no record that is still unread is older than this. */
void order_reach(struct order_queue *queue, uint64_t safe_time);
/* Takes in the next thing that was read ahead. False if there is none. */
bool order_admit_early(struct order_queue *queue);
/* Gives up on the order of the older part of what waits. */
void order_force(struct order_queue *queue);
void order_sift_first(struct order_queue *queue);
void order_remove_first(struct order_queue *queue, struct chunk_pool *pool);
void order_free(struct order_queue *queue, struct chunk_pool *pool);

static inline bool order_has_ready(const struct order_queue *queue)
{
	return queue->heap.count && queue->heap.items[0].key.time <= queue->safe_time;
}

/* The scan has seen each record of a run, so these checks fail only if the file changed since. */
static inline bool run_holds(const struct run *run, const struct raw_record *first)
{
	return first->size >= RECORD_HEADER_SIZE && first->size <= (size_t)(run->end - run->pos);
}

static inline void order_drop_changed(struct order_queue *queue, struct chunk_pool *pool)
{
	queue->saw_change = true;
	order_remove_first(queue, pool);
}

ALWAYS_INLINE bool order_read_key(struct run *run, const struct metadata *metadata, bool swap)
{
	struct raw_record next;

	if (run->end - run->pos < RECORD_HEADER_SIZE)
		return false;
	next = kernel_record_at(run->pos, swap);
	if (!run_holds(run, &next))
		return false;
	raw_record_prefetch(&next, TAKE_PREFETCH_DISTANCE);
	run->key = decode_key(metadata, &next, swap);
	return run->key.event;
}

/* Steps past the oldest record, which has this size. Its chunk may be retired. */
ALWAYS_INLINE void order_advance(struct order_queue *queue, size_t size,
				 const struct metadata *metadata, struct chunk_pool *pool,
				 bool swap)
{
	struct run *run = queue->heap.items;

	run->pos += size;
	if (run->pos == run->end) {
		order_remove_first(queue, pool);
	} else if (!order_read_key(run, metadata, swap)) {
		order_drop_changed(queue, pool);
	} else if (run->key.time >= queue->second_time) {
		order_sift_first(queue);
	}
}
