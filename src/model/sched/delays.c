#include "model/sched/delays.h"

#include "base/clock.h"
#include "model/sched/reader.h"
#include "pipeline/pipeline.h"

enum delay_state {
	DELAY_UNSEEN,
	DELAY_ASLEEP,
	DELAY_QUEUED,
	DELAY_RUNNING,
};

struct delayed_thread {
	enum delay_state state;
	uint64_t queued_at;
	struct delay_row row;
};

struct delay_meter {
	const struct delay_options *options;
	struct delays *delays;
	struct sched_reader reader;
	VECTOR(struct delayed_thread) threads;	      /* By id. */
	VECTOR(const struct sched_thread *) expected; /* By CPU: what was switched in last. */
};

static size_t bucket_of(uint64_t delay, bool is_linear)
{
	uint64_t microseconds = delay / NANOSECONDS_PER_MICROSECOND;
	uint64_t bucket = is_linear	 ? microseconds / LINEAR_BUCKET_MICROSECONDS
			  : microseconds ? 64 - (uint64_t)__builtin_clzll(microseconds)
					 : 0;

	return MIN(bucket, DELAY_BUCKETS - 1);
}

static void add_row(struct delay_row *sum, const struct delay_row *row)
{
	sum->thread_count += row->thread_count;
	sum->runtime += row->runtime;
	sum->count += row->count;
	sum->total += row->total;
	if (row->longest > sum->longest) {
		sum->longest = row->longest;
		sum->longest_start = row->longest_start;
	}
}

static void queue(struct delayed_thread *thread, uint64_t time)
{
	thread->state = DELAY_QUEUED;
	thread->queued_at = time;
}

static bool is_selected(const struct delay_meter *meter, const struct sched_thread *thread)
{
	return filter_passes_task(meter->options->filter, &thread->task);
}

static void read_switch(struct delay_meter *meter, const struct sched_event *event, bool counts)
{
	const struct sched_thread **expected = vector_reach(&meter->expected, event->cpu);
	struct delayed_thread *thread = vector_reach(&meter->threads, event->subject->id);

	meter->delays->unexpected_switches += *expected && *expected != event->subject;
	*expected = event->next;
	if (event->payload.state == 'R')
		queue(thread, event->time);
	else
		thread->state = DELAY_ASLEEP;

	thread = vector_reach(&meter->threads, event->next->id);
	/* As in perf, a thread that was queued before the recording began counts, with no delay. */
	if (thread->state == DELAY_UNSEEN)
		queue(thread, event->time);
	if (thread->state != DELAY_QUEUED)
		return;
	thread->state = DELAY_RUNNING;
	if (counts && !event->next->is_idle && is_selected(meter, event->next) &&
	    event->time >= thread->queued_at) {
		uint64_t delay = event->time - thread->queued_at;

		add_row(&thread->row, &(struct delay_row){ .count = 1,
							   .total = delay,
							   .longest = delay,
							   .longest_start = thread->queued_at });
		meter->delays->buckets[bucket_of(delay, meter->options->has_linear_buckets)]++;
	}
}

static void read_event(struct delay_meter *meter, const struct sched_event *event, bool counts)
{
	struct delayed_thread *thread = vector_reach(&meter->threads, event->subject->id);

	if (event->payload.kind == SCHEDULER_SWITCH) {
		read_switch(meter, event, counts);
	} else if (event->payload.kind == SCHEDULER_RUNTIME) {
		if (counts && is_selected(meter, event->subject))
			thread->row.runtime += event->payload.runtime;
		/* As in perf, it counts as preempted here if its next switch is not recorded. */
		if (thread->state == DELAY_UNSEEN)
			queue(thread, event->time);
	} else if (event->payload.kind == SCHEDULER_WAKING && thread->state <= DELAY_ASLEEP) {
		meter->delays->wakeups++;
		queue(thread, event->time);
	}
}

static bool read_batch(void *context, struct batch *batch)
{
	struct delay_meter *meter = context;
	struct sched_event event;

	vector_for_each(entry, &batch->entries) {
		if (sched_reader_take(&meter->reader, entry, &event))
			read_event(meter, &event,
				   filter_passes_record(meter->options->filter, &entry->record));
	}
	return true;
}

static uint64_t key_of(const struct delay_row *row, enum delay_key key)
{
	const uint64_t values[] = {
		[DELAY_KEY_AVERAGE] = row->total / row->count,
		[DELAY_KEY_LONGEST] = row->longest,
		[DELAY_KEY_COUNT] = row->count,
		[DELAY_KEY_RUNTIME] = row->runtime,
		[DELAY_KEY_TID] = (uint32_t)row->tid,
	};

	return values[key];
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct delay_row *a = first, *b = second;
	const struct delay_options *options = context;

	vector_for_each(key, &options->order) {
		if (key_of(a, *key) != key_of(b, *key))
			return COMPARE(key_of(b, *key), key_of(a, *key));
	}
	return COMPARE(a->tid, b->tid);
}

static void make_rows(const struct delay_meter *meter, struct delays *delays)
{
	struct table by_name = { 0 };
	size_t kept = 0;

	/* The table points into the rows, so they must not move. */
	vector_reserve(&delays->rows, meter->threads.count);
	for (size_t id = 0; id < meter->threads.count; id++) {
		const struct sched_thread *thread = meter->reader.threads.items[id];
		struct delay_row row = meter->threads.items[id].row, *namesake;
		AUTO_FREE char *placeholder = must_format(":%d", thread->task.tid);
		bool has_name = thread->is_named || meter->reader.is_in_container;

		if (meter->threads.items[id].state == DELAY_UNSEEN)
			continue;
		row.name =
			string_set_add(&delays->names, has_name ? thread->task.comm : placeholder);
		row.tid = thread->task.tid;
		row.thread_count = 1;
		namesake = table_get(&by_name, (uintptr_t)row.name);
		if (namesake) {
			add_row(namesake, &row);
			continue;
		}
		vector_push(&delays->rows, row);
		if (meter->options->merges_namesakes)
			table_put(&by_name, (uintptr_t)row.name, vector_last(&delays->rows));
	}
	table_free(&by_name);
	vector_for_each(row, &delays->rows) {
		if (row->count)
			delays->rows.items[kept++] = *row;
	}
	delays->rows.count = kept;
	if (kept)
		qsort_r(delays->rows.items, kept, sizeof(struct delay_row), compare_rows,
			(void *)meter->options);
}

bool delays_measure(struct session *session, const struct delay_options *options,
		    struct delays *out, struct error *err)
{
	struct delay_meter meter = { .options = options, .delays = out };
	bool ok = sched_reader_init(&meter.reader, session->info, err);

	*out = (struct delays){ 0 };
	if (ok) {
		pipeline_run(session, &(struct consumer){ .demand.record_kinds = SCHED_RECORD_KINDS,
							  .context = &meter,
							  .emit = read_batch });
		make_rows(&meter, out);
	}
	vector_free(&meter.threads);
	vector_free(&meter.expected);
	sched_reader_free(&meter.reader);
	return ok;
}

void delays_free(struct delays *delays)
{
	vector_free(&delays->rows);
	string_set_free(&delays->names);
}
