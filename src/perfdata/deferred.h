/*
 * The kernel can put off walking the user stack until the task leaves the kernel. Such a sample
 * waits here for the record that completes its call chain.
 */
#pragma once

#include "base/table.h"
#include "perfdata/record.h"
#include "perfdata/scan/chunks.h"

#define MAX_DEFERRED_BYTES ((size_t)32 << 20)

struct waiting_record {
	struct record record;
	uint64_t cookie, number;
	struct chunk *body, *chain; /* Copies, so that a long wait pins nothing large. */
};

/* Zeroed means empty. */
struct deferred_samples {
	struct table threads;
	uint64_t count;
	size_t waiting_bytes;
	VECTOR(struct waiting_record) ready;
	size_t next_ready;
	struct waiting_record taken; /* Its copies are held while its counters are handed out. */
};

/* False if the sample need not wait. */
bool deferred_add(struct deferred_samples *deferred, const struct record *sample);
/* Readies all that the thread has waiting. Those with this cookie get the chain. */
void deferred_complete(struct deferred_samples *deferred, int32_t tid, uint64_t cookie,
		       struct bytes chain);
/* If the thread that ends has samples waiting, readies them and then the exit itself. */
bool deferred_precede_exit(struct deferred_samples *deferred, const struct record *exit);
void deferred_give_up(struct deferred_samples *deferred);

static inline bool deferred_has_ready(const struct deferred_samples *deferred)
{
	return deferred->next_ready < deferred->ready.count;
}

void deferred_take(struct deferred_samples *deferred, struct chunk_pool *pool, struct record *out);
void deferred_free(struct deferred_samples *deferred, struct chunk_pool *pool);
