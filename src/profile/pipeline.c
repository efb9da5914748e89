#include "profile/pipeline.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "unwind/stitch.h"

/* How far the workers may run ahead of the oldest batch that is not out yet. */
#define SPARE_BATCHES 8

struct worker {
	struct unwinder unwinder;
	struct census census;
	struct timing timing;
	uint64_t stage_start;
	char own_cache_line[64];
};

struct pipeline {
	struct session *session;
	const struct consumer *consumer;
	struct worker *workers;
	struct stitcher *stitcher;
	struct steps stitched;

	pthread_mutex_t replay_lock;
	struct replay replay;
	bool is_at_end;

	pthread_mutex_t order_lock; /* Taken after replay_lock. It guards the rest. */
	pthread_cond_t has_room;
	struct batch **in_flight; /* A ring, by the batch's number. */
	size_t ring_size, filled, emitted;
	VECTOR(struct batch *) idle;
	uint64_t emitted_mark;
	bool is_emitting, is_stopped;
};

static void end_stage(struct worker *worker, enum stage stage)
{
	timing_charge(&worker->timing, stage, &worker->stage_start);
}

/* Gives the next batch its place in the order. NULL if the consumer wants no more. */
static struct batch *claim_batch(struct pipeline *pipeline, struct worker *worker)
{
	struct batch *batch = NULL;
	uint64_t mark;
	bool has_mark;

	pthread_mutex_lock(&pipeline->order_lock);
	while (pipeline->filled - pipeline->emitted == pipeline->ring_size)
		pthread_cond_wait(&pipeline->has_room, &pipeline->order_lock);
	if (!pipeline->is_stopped) {
		batch = pipeline->idle.count ? pipeline->idle.items[--pipeline->idle.count]
					     : NEW(struct batch);
		pipeline->in_flight[pipeline->filled++ % pipeline->ring_size] = batch;
	}
	mark = pipeline->emitted_mark;
	has_mark = pipeline->emitted;
	pthread_mutex_unlock(&pipeline->order_lock);
	end_stage(worker, STAGE_WAIT);
	if (has_mark)
		recording_release(pipeline->session->recording, mark);
	return batch;
}

static struct batch *replay_batch(struct pipeline *pipeline, struct worker *worker)
{
	struct batch *batch;

	pthread_mutex_lock(&pipeline->replay_lock);
	batch = pipeline->is_at_end ? NULL : claim_batch(pipeline, worker);
	if (batch) {
		batch_empty(batch);
		pipeline->is_at_end = !batch_fill(batch, pipeline->session,
						  &pipeline->consumer->demand, &pipeline->replay);
	}
	pthread_mutex_unlock(&pipeline->replay_lock);
	end_stage(worker, batch ? STAGE_REPLAY : STAGE_WAIT);
	return batch;
}

static void stitch_batch(struct pipeline *pipeline, struct batch *batch)
{
	struct steps *out = &pipeline->stitched, unstitched = batch->steps;

	out->all.count = 0;
	vector_for_each(entry, &batch->entries) {
		size_t first = out->all.count;

		if (entry->record.kind != RECORD_SAMPLE || !entry->depth)
			continue;
		for (size_t i = 0; i < entry->depth; i++)
			vector_push(&out->all, batch_stack(batch, entry)[i]);
		entry->is_stitched =
			stitcher_complete(pipeline->stitcher, entry->task, out, first, entry->end,
					  pipeline->session->options.max_depth);
		if (entry->is_stitched)
			entry->end = STACK_WHOLE;
		entry->first_step = first;
		entry->depth = out->all.count - first;
	}
	batch->steps = *out;
	*out = unstitched;
}

static void prepare_batch(struct pipeline *pipeline, struct batch *batch, unsigned worker)
{
	batch_count(batch, &pipeline->workers[worker].census);
	if (pipeline->consumer->prepare)
		pipeline->consumer->prepare(pipeline->consumer->context, batch, worker);
}

static bool emit_batch(struct pipeline *pipeline, struct batch *batch, unsigned worker)
{
	if (pipeline->stitcher) {
		stitch_batch(pipeline, batch);
		prepare_batch(pipeline, batch, worker);
	}
	session_report_progress(pipeline->session, "Reading samples", batch->progress);
	return pipeline->consumer->emit(pipeline->consumer->context, batch);
}

static void emit_in_order(struct pipeline *pipeline, struct batch *finished, unsigned worker)
{
	pthread_mutex_lock(&pipeline->order_lock);
	finished->is_ready = true;
	while (!pipeline->is_emitting && pipeline->emitted < pipeline->filled) {
		struct batch *oldest = pipeline->in_flight[pipeline->emitted % pipeline->ring_size];
		bool goes_on = !pipeline->is_stopped;

		if (!oldest->is_ready)
			break;
		pipeline->is_emitting = true;
		pthread_mutex_unlock(&pipeline->order_lock);
		goes_on = goes_on && emit_batch(pipeline, oldest, worker);
		pthread_mutex_lock(&pipeline->order_lock);
		pipeline->is_emitting = oldest->is_ready = false;
		pipeline->is_stopped = !goes_on;
		pipeline->emitted++;
		pipeline->emitted_mark = oldest->mark;
		vector_push(&pipeline->idle, oldest);
		pthread_cond_signal(&pipeline->has_room);
	}
	pthread_mutex_unlock(&pipeline->order_lock);
}

static void run_worker(void *context, size_t index, unsigned thread __attribute__((unused)))
{
	struct pipeline *pipeline = context;
	struct worker *worker = &pipeline->workers[index];

	worker->stage_start = clock_now();
	for (struct batch *batch; (batch = replay_batch(pipeline, worker));) {
		batch_resolve(batch, pipeline->session, &pipeline->consumer->demand,
			      &worker->unwinder, &worker->census);
		end_stage(worker, STAGE_RESOLVE);
		if (!pipeline->stitcher)
			prepare_batch(pipeline, batch, (unsigned)index);
		end_stage(worker, STAGE_PREPARE);
		emit_in_order(pipeline, batch, (unsigned)index);
		end_stage(worker, STAGE_EMIT);
	}
}

static void retire_worker(struct session *session, struct worker *worker)
{
	census_merge(&session->census, &worker->census);
	session->census.unwinding.rules_made += worker->unwinder.counts.rules_made;
	session->census.unwinding.general_walks += worker->unwinder.counts.general_walks;
	for (size_t stage = 0; stage < STAGE_COUNT; stage++)
		session->timing.nanoseconds[stage] += worker->timing.nanoseconds[stage];
	census_free(&worker->census);
	unwinder_free(&worker->unwinder);
}

void pipeline_run(struct session *session, const struct consumer *consumer)
{
	unsigned threads = session->options.threads;
	struct pipeline pipeline = {
		.session = session,
		.consumer = consumer,
		.workers = must_zalloc(threads, sizeof(struct worker)),
		.stitcher = session->options.stitches ? stitcher_new() : NULL,
		.ring_size = (size_t)2 * threads + SPARE_BATCHES,
	};

	pipeline.in_flight = must_zalloc(pipeline.ring_size, sizeof(struct batch *));
	for (unsigned i = 0; i < threads; i++)
		pipeline.workers[i].unwinder = (struct unwinder){
			.frames = &session->frames,
			.rows = session->rows,
			.binaries = session->binaries,
			.max_depth = session->options.max_depth,
			.merges_unknown_frames = consumer->demand.merges_unknown_frames,
		};
	parallel_for(threads, threads, run_worker, &pipeline);
	session_report_progress(session, NULL, 1);
	session->timing.end = clock_now();
	session->timing.peak_after_pipeline = timing_peak_memory();

	for (unsigned i = 0; i < threads; i++)
		retire_worker(session, &pipeline.workers[i]);
	vector_for_each(batch, &pipeline.idle)
		batch_free(*batch);
	vector_free(&pipeline.idle);
	vector_free(&pipeline.stitched.all);
	stitcher_free(pipeline.stitcher);
	free(pipeline.in_flight);
	free(pipeline.workers);
}
