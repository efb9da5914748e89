#include "perfdata/deferred.h"

#include "perfdata/format.h"
#include "perfdata/sample_fields.h"

struct waiting_thread {
	VECTOR(struct waiting_record) samples;
};

static size_t cost_of(const struct waiting_record *waiting)
{
	return sizeof(*waiting) + sizeof(struct chunk) + waiting->body->size;
}

bool deferred_add(struct deferred_samples *deferred, const struct record *sample)
{
	struct waiting_record waiting = { .record = *sample, .number = deferred->count++ };
	struct waiting_thread *thread;

	if (!sample_deferral_cookie(&sample->sample, &waiting.cookie))
		return false;
	thread = table_get(&deferred->threads, (uint32_t)sample->tid);
	if (!thread) {
		thread = NEW(struct waiting_thread);
		table_put(&deferred->threads, (uint32_t)sample->tid, thread);
	}
	waiting.body = chunk_new_copy(sample->sample.body);
	waiting.record.sample.body.data = waiting.body->data;
	vector_push(&thread->samples, waiting);
	deferred->waiting_bytes += cost_of(&waiting);
	if (deferred->waiting_bytes > MAX_DEFERRED_BYTES)
		deferred_give_up(deferred);
	return true;
}

static void make_ready(struct deferred_samples *deferred, struct waiting_thread *thread)
{
	vector_for_each(waiting, &thread->samples) {
		deferred->waiting_bytes -= cost_of(waiting);
		vector_push(&deferred->ready, *waiting);
	}
	vector_free(&thread->samples);
	free(thread);
}

void deferred_complete(struct deferred_samples *deferred, int32_t tid, uint64_t cookie,
		       struct bytes chain)
{
	struct waiting_thread *thread = table_get(&deferred->threads, (uint32_t)tid);
	struct chunk *copy = NULL;

	if (!thread)
		return;
	vector_for_each(waiting, &thread->samples) {
		if (waiting->cookie != cookie || !chain.size)
			continue;
		waiting->chain = copy = copy ? chunk_hold(copy) : chunk_new_copy(chain);
		waiting->record.sample.deferred_chain = (struct bytes){ copy->data, copy->size };
	}
	table_remove(&deferred->threads, hash_number((uint32_t)tid), thread);
	make_ready(deferred, thread);
}

bool deferred_precede_exit(struct deferred_samples *deferred, const struct record *exit)
{
	struct waiting_record waiting = { .record = *exit };

	deferred_complete(deferred, exit->tid, 0, (struct bytes){ 0 });
	if (!deferred_has_ready(deferred))
		return false;
	waiting.body = chunk_new_copy((struct bytes){
		exit->encoded, kernel_record_at(exit->encoded, exit->event->swap).size });
	waiting.record.encoded = waiting.body->data;
	vector_push(&deferred->ready, waiting);
	return true;
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(((const struct waiting_record *)a)->number,
		       ((const struct waiting_record *)b)->number);
}

void deferred_give_up(struct deferred_samples *deferred)
{
	table_for_each(slot, &deferred->threads)
		make_ready(deferred, slot->item);
	table_free(&deferred->threads);
	deferred->threads = (struct table){ 0 };
	vector_sort(&deferred->ready, compare_numbers);
}

static void let_go_of_taken(struct deferred_samples *deferred, struct chunk_pool *pool)
{
	chunk_let_go(pool, deferred->taken.body);
	chunk_let_go(pool, deferred->taken.chain);
}

void deferred_take(struct deferred_samples *deferred, struct chunk_pool *pool, struct record *out)
{
	let_go_of_taken(deferred, pool);
	deferred->taken = deferred->ready.items[deferred->next_ready++];
	*out = deferred->taken.record;
	if (!deferred_has_ready(deferred))
		deferred->ready.count = deferred->next_ready = 0;
}

void deferred_free(struct deferred_samples *deferred, struct chunk_pool *pool)
{
	struct record unused;

	while (deferred_has_ready(deferred))
		deferred_take(deferred, pool, &unused);
	deferred_give_up(deferred);
	while (deferred_has_ready(deferred))
		deferred_take(deferred, pool, &unused);
	let_go_of_taken(deferred, pool);
	vector_free(&deferred->ready);
}
