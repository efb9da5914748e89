#include "pipeline/pipeline.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "pipeline/queue/queue.h"
#include "pipeline/queue/warm_list.h"
#include "pipeline/repeats.h"
#include "pipeline/resolver.h"
#include "pipeline/stages/list.h"

/* The workers may run ahead of the oldest batch that is not out yet by one batch each, and these.
 */
#define SPARE_BATCHES 8
/* So many workers get a second one. More would cost a megabyte of input each. */
#define MOST_SECOND_BATCHES 8
/* Besides, so many batches may wait while names are being read. */
#define MOST_PARKED 192
/* Such a batch may keep a megabyte of a pipe or of unpacked records, which cannot be paged out. */
#define MOST_PARKED_WITH_BUFFERS 32
/* No batch is started while this many pieces of text wait. */
#define MOST_WAITING_PIECES 64
/* A batch's text should stay in a core's own cache until it is written. */
#define BEST_OUTPUT_SIZE ((size_t)160 << 10)
/* Where stacks deepen, it comes in pieces. Else each buffer would grow to the largest batch. */
#define PIECE_SIZE ((size_t)208 << 10)
#define FEWEST_ENTRIES 16
#define MOST_ENTRIES 256

struct pipeline {
	struct session *session;
	const struct consumer *consumer;
	struct worker *workers;
	struct stage_list stages;
	struct batch_stock stock;
	struct batch_queue queue;
	struct warm_list warm_list;
	atomic_size_t entries_per_batch;

	pthread_mutex_t replay_lock;
	bool is_at_end;
};

struct worker {
	struct pipeline *pipeline;
	unsigned number;
	struct resolver *resolver;
	struct repeat_set *repeats; /* NULL unless sums are accepted. */
	VECTOR(struct binary *) to_warm;
	unsigned most_warming; /* How many workers may read names at once. */
	struct timing timing;
	uint64_t phase_start;
	char own_cache_line[CACHE_LINE];
};

static void end_phase(struct worker *worker, enum phase phase)
{
	timing_charge(&worker->timing, phase, &worker->phase_start);
}

static bool prepares_in_order(const struct pipeline *pipeline)
{
	return pipeline->stages.first_in_order < pipeline->stages.all.count ||
	       pipeline->consumer->prepares_in_order;
}

static struct batch *claim_batch(struct worker *worker)
{
	struct recording *recording = worker->pipeline->session->recording;
	bool parks_with_input =
		!worker->pipeline->consumer->spares_input || prepares_in_order(worker->pipeline);
	size_t most_parked = parks_with_input && recording_is_buffered(recording)
				     ? MOST_PARKED_WITH_BUFFERS
				     : MOST_PARKED;
	struct queue_marks marks;
	struct batch *batch =
		batch_queue_claim(&worker->pipeline->queue, worker->number, most_parked, &marks);

	end_phase(worker, PHASE_WAIT);
	recording_release(recording,
			  parks_with_input ? marks.emitted : MAX(marks.emitted, marks.settled));
	recording_page_out(recording, marks.settled);
	return batch;
}

static struct batch *replay_batch(struct worker *worker)
{
	struct pipeline *pipeline = worker->pipeline;
	struct recording *recording = pipeline->session->recording;
	struct paging_work paging;
	struct batch *batch;
	bool sends_sums;

	pthread_mutex_lock(&pipeline->replay_lock);
	end_phase(worker, PHASE_WAIT);
	pipeline->is_at_end |= work_is_cancelled(&pipeline->session->options);
	sends_sums = worker->repeats && repeat_set_is_due(worker->repeats, pipeline->is_at_end);
	batch = pipeline->is_at_end && !sends_sums ? NULL : claim_batch(worker);
	if (batch) {
		batch_empty(batch);
		if (!sends_sums)
			pipeline->is_at_end =
				!batch_fill(batch, pipeline->entries_per_batch, pipeline->session,
					    &pipeline->stages.demand);
		batch->mark = recording_mark(recording);
		batch->progress = recording_progress(recording);
	}
	/* Unpacking is serial and takes longest, so one worker stays with it. */
	worker->most_warming =
		MAX(pipeline->session->options.threads - recording_is_buffered(recording), 1);
	paging = recording_take_paging(recording);
	pthread_mutex_unlock(&pipeline->replay_lock);
	end_phase(worker, PHASE_REPLAY);
	paging_work_do(paging);
	end_phase(worker, PHASE_PAGE);
	if (batch && sends_sums)
		repeat_set_fill(worker->repeats, batch, MOST_ENTRIES);
	else if (batch && worker->repeats)
		repeat_set_absorb(worker->repeats, batch);
	return batch;
}

/* The output will not move again, so its parts can have their addresses. */
static void finish_piece(struct batch *batch, size_t first_part)
{
	char *next = batch->output.data;

	batch_list_output(batch);
	for (size_t i = first_part; i < batch->parts.count; i++) {
		struct iovec *part = &batch->parts.items[i];

		if (!part->iov_base) {
			part->iov_base = next;
			next += part->iov_len;
		}
	}
	batch->listed_size = 0;
	vector_push(&batch->pieces, batch->output);
}

static void format_batch(struct worker *worker, struct batch *batch)
{
	struct pipeline *pipeline = worker->pipeline;
	const struct consumer *consumer = pipeline->consumer;
	const struct entry *entry = batch->entries.items;
	size_t left = batch->entries.count, size = 0;

	while (left) {
		size_t first_part = batch->parts.count;

		batch_stock_lend_output(&pipeline->stock, worker->number, batch);
		for (; left && batch->output.size < PIECE_SIZE; left--, entry++) {
			if (!entry->is_filtered)
				consumer->format(consumer->context, batch, entry, worker->number);
		}
		size += batch->output.size;
		finish_piece(batch, first_part);
	}
	if (size) {
		size_t fitting = batch->entries.count * BEST_OUTPUT_SIZE / size;

		pipeline->entries_per_batch = MIN(MAX(fitting, FEWEST_ENTRIES), MOST_ENTRIES);
	}
}

static void prepare_batch(struct worker *worker, struct batch *batch)
{
	const struct consumer *consumer = worker->pipeline->consumer;

	if (consumer->prepare)
		consumer->prepare(consumer->context, batch, worker->number);
	if (consumer->format)
		format_batch(worker, batch);
}

/* Takes a batch whose turn it is through the stages from first on, and to the consumer. */
static bool deliver(struct worker *worker, struct batch *batch, size_t first)
{
	struct pipeline *pipeline = worker->pipeline;
	const struct consumer *consumer = pipeline->consumer;

	if (prepares_in_order(pipeline)) {
		end_phase(worker, PHASE_EMIT);
		stage_list_run(&pipeline->stages, first, pipeline->stages.all.count, batch,
			       worker->number);
		end_phase(worker, PHASE_STAGES);
		prepare_batch(worker, batch);
		end_phase(worker, PHASE_PREPARE);
	}
	if (consumer->output) {
		output_write_parts(consumer->output, batch->parts.items, batch->parts.count);
		return !consumer->output->write_errno;
	}
	vector_for_each(piece, &batch->pieces) {
		if (!consumer->write(consumer->context, piece))
			return false;
	}
	return consumer->format || consumer->emit(consumer->context, batch);
}

static bool emit_batch(void *context, struct batch *batch)
{
	struct worker *worker = context;

	session_report_progress(worker->pipeline->session, "Reading samples", batch->progress);
	return deliver(worker, batch, worker->pipeline->stages.first_in_order);
}

static void finish_batch(struct worker *worker, struct batch *batch)
{
	if (!prepares_in_order(worker->pipeline))
		prepare_batch(worker, batch);
	end_phase(worker, PHASE_PREPARE);
	batch_queue_finish(&worker->pipeline->queue, batch, emit_batch, worker);
	end_phase(worker, PHASE_EMIT);
}

/* The batch is given up before the warming starts, so that it does not hold the others back. */
static void start_batch(struct worker *worker, struct batch *batch)
{
	struct pipeline *pipeline = worker->pipeline;
	const struct stage_list *stages = &pipeline->stages;

	resolver_run(worker->resolver, batch);
	end_phase(worker, PHASE_RESOLVE);
	stage_list_run(stages, 0, stages->first_in_order, batch, worker->number);
	end_phase(worker, PHASE_STAGES);
	worker->to_warm.count = 0;
	vector_for_each(binary, &batch->cold_binaries)
		vector_push(&worker->to_warm, *binary);
	/* Formatting would wait for the names. */
	if (!pipeline->consumer->format ||
	    !batch_queue_park(&pipeline->queue, batch, batch->cold_binaries.count))
		finish_batch(worker, batch);
	warm_list_work(&pipeline->warm_list, worker->to_warm.items, worker->to_warm.count,
		       worker->most_warming);
	end_phase(worker, PHASE_LOAD);
}

static bool is_warm(void *context, struct batch *batch)
{
	const struct pipeline *pipeline = context;

	vector_for_each(binary, &batch->cold_binaries) {
		if (!binary_is_warm(*binary, pipeline->stages.demand.lines))
			return false;
	}
	return true;
}

/* Whoever warms a binary or emits a batch looks for parked ones next, so none is left. */
static void run_worker(void *context, size_t index, unsigned thread __attribute__((unused)))
{
	struct pipeline *pipeline = context;
	struct worker *worker = &pipeline->workers[index];
	struct batch *batch;

	worker->phase_start = clock_now();
	while ((batch = replay_batch(worker))) {
		start_batch(worker, batch);
		while ((batch = batch_queue_unpark(&pipeline->queue, is_warm, pipeline)))
			finish_batch(worker, batch);
	}
	while ((batch = batch_queue_unpark(&pipeline->queue, NULL, NULL)))
		finish_batch(worker, batch);
}

/* Delivers what the stages have held back. Only those that run in order can have any. */
static void drain_stages(struct worker *worker)
{
	struct pipeline *pipeline = worker->pipeline;
	bool goes_on = !pipeline->queue.is_stopped;

	worker->phase_start = clock_now();
	for (size_t i = pipeline->stages.first_in_order; i < pipeline->stages.all.count; i++) {
		const struct stage *stage = &pipeline->stages.all.items[i];

		for (bool has_more = stage->drain; has_more && goes_on;) {
			struct batch *batch = batch_stock_take(&pipeline->stock, worker->number);

			batch_empty(batch);
			has_more = stage->drain(stage->context, batch);
			goes_on = deliver(worker, batch, i + 1);
			batch_stock_put_back(&pipeline->stock, batch);
		}
	}
	end_phase(worker, PHASE_EMIT);
}

static void hire_worker(struct pipeline *pipeline, struct worker *worker)
{
	worker->pipeline = pipeline;
	worker->number = (unsigned)(worker - pipeline->workers);
	worker->resolver = resolver_new(pipeline->session, &pipeline->stages.demand);
	if (pipeline->stages.demand.accepts_sums)
		worker->repeats = repeat_set_new(pipeline->session, &pipeline->stages.demand);
}

static void retire_worker(struct session *session, struct worker *worker)
{
	resolver_retire(worker->resolver);
	repeat_set_free(worker->repeats);
	for (size_t phase = 0; phase < PHASE_COUNT; phase++)
		session->timing.nanoseconds[phase] += worker->timing.nanoseconds[phase];
	vector_free(&worker->to_warm);
}

void pipeline_run(struct session *session, const struct consumer *consumer)
{
	unsigned threads = session->options.threads;
	struct pipeline pipeline = {
		.session = session,
		.consumer = consumer,
		.workers = must_zalloc(threads, sizeof(struct worker)),
		.entries_per_batch = consumer->format ? MOST_ENTRIES / 2 : MOST_ENTRIES,
		.replay_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
	};

	if (consumer->output)
		output_expect_much(consumer->output);
	stage_list_start(&pipeline.stages, session, &consumer->demand);
	pipeline.warm_list.with_lines = pipeline.stages.demand.lines;
	pipeline.warm_list.with_tables = !pipeline.stages.demand.only_inlined_names;
	batch_stock_init(&pipeline.stock, threads);
	batch_queue_init(&pipeline.queue, &pipeline.stock,
			 (struct queue_limits){ .batches = (size_t)threads +
							   MIN(threads, MOST_SECOND_BATCHES) +
							   SPARE_BATCHES,
						.settled_batches = MOST_PARKED,
						.pieces = MOST_WAITING_PIECES });
	for (unsigned i = 0; i < threads; i++)
		hire_worker(&pipeline, &pipeline.workers[i]);
	parallel_for(threads, threads, run_worker, &pipeline);
	drain_stages(&pipeline.workers[0]);
	session_report_progress(session, NULL, 1);
	session->timing.end = clock_now();
	session->timing.peak_after_pipeline = timing_peak_memory();

	for (unsigned i = 0; i < threads; i++)
		retire_worker(session, &pipeline.workers[i]);
	stage_list_finish(&pipeline.stages);
	warm_list_free(&pipeline.warm_list);
	batch_queue_free(&pipeline.queue);
	batch_stock_free(&pipeline.stock);
	free(pipeline.workers);
}
