/* The Firefox Profiler's processed format. The profiler upgrades older versions as it loads them.
 */
#include "base/clock.h"
#include "base/prefetch.h"
#include "base/sort.h"
#include "export/firefox_tables.h"
#include "export/format.h"
#include "export/threads.h"
#include "present/origin.h"

/* The first version in which threads share their tables. */
#define PROCESSED_VERSION 60
#define GECKO_VERSION 32
#define DEFAULT_INTERVAL 1000000 /* In nanoseconds. */
#define INTERVAL_SPANS 1001	 /* How many it is estimated from. */
#define TIMELINE_LEAD 24	 /* In samples: how far ahead they are prefetched. */

static const char *const categories[][2] = {
	[LABEL_USER] = { "User", "yellow" },
	[LABEL_INLINED] = { "Inlined", "lightblue" },
	[LABEL_KERNEL] = { "Kernel", "orange" },
	[LABEL_JIT] = { "JIT", "green" },
	[LABEL_UNNAMED] = { "Unnamed", "brown" },
	[LABEL_THREAD] = { "Other", "grey" },
	[LABEL_INTERPRETED] = { "Interpreted", "magenta" },
	[LABEL_AOT] = { "Compiled ahead", "blue" },
	[IDLE_CATEGORY] = { "Idle", "transparent" },
};

/* A row of a thread's table of samples. */
struct sample_row {
	uint64_t time, weight, cpu_time;
	uint32_t stack;
};

struct firefox {
	const struct export_job *job;
	const struct profile *profile;
	struct json json;
	struct thread_timelines threads;
	struct table main_threads; /* By pid. */
	struct firefox_tables tables;
	uint32_t *stacks_by_tally;	/* Unlike the tallies, these fit in the cache. */
	VECTOR(struct sample_row) rows; /* Of the thread at hand. */
};

/*
 * A clock's period is its interval. Any other fixed period takes a time that only the gaps between
 * samples show, and only the short ones: a thread is not sampled while it sleeps.
 */
static uint64_t estimate_interval(const struct thread_timelines *threads,
				  const struct profile_event *event)
{
	bool is_clock = event->counts_time;
	uint64_t spans[INTERVAL_SPANS];
	size_t count = 0;

	vector_for_each(thread, &threads->all) {
		const struct timed_sample **timed = (*thread)->timed_samples.items;

		for (size_t i = 0; i < (*thread)->timed_samples.count && count < INTERVAL_SPANS;
		     i++) {
			if (is_clock && timed[i]->period)
				spans[count++] = timed[i]->period;
			else if (!is_clock && i && timed[i]->time > timed[i - 1]->time)
				spans[count++] = timed[i]->time - timed[i - 1]->time;
		}
	}
	sort_by_leading_u64(spans, count, sizeof(spans[0]));
	return count ? spans[is_clock ? count / 2 : count / 10] : DEFAULT_INTERVAL;
}

/* The time between the samples of a thread that runs. */
static uint64_t find_interval(const struct thread_timelines *threads,
			      const struct profile_event *event)
{
	if (event->is_thread_time)
		return DEFAULT_INTERVAL;
	return event->frequency ? MAX(NANOSECONDS_PER_SECOND / event->frequency, 1)
				: estimate_interval(threads, event);
}

/* The time of day at the timeline's zero. */
static void write_start(struct json *json, const struct profile_host *host)
{
	json_milliseconds(json_key(json, "startTime"), host->started_at);
	if (host->is_start_estimated)
		json_raw(
			json,
			"\"extra\":[{\"label\":\"reperf\",\"entries\":[{\"label\":\"Start time\","
			"\"format\":\"string\",\"value\":\"estimated from when the file was written; "
			"perf record -k mono notes the exact one\"}]}]");
}

static void write_categories(struct json *json, bool has_waits)
{
	json_open(json_key(json, "categories"), '[');
	for (size_t i = 0; i < IDLE_CATEGORY + (size_t)has_waits; i++) {
		json_open(json, '{');
		json_string(json_key(json, "name"), categories[i][0]);
		json_string(json_key(json, "color"), categories[i][1]);
		json_raw(json, "\"subcategories\":[\"Other\"]");
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_meta(struct firefox *firefox)
{
	const struct export_job *job = firefox->job;
	AUTO_FREE char *machines = origin_list(firefox->profile, ORIGIN_MACHINE);
	AUTO_FREE char *kernels = origin_list(firefox->profile, ORIGIN_OS_RELEASE);
	AUTO_FREE char *product = must_format("%s (%s)", job->title, job->source.event->name);
	AUTO_FREE char *device = origin_device_line(firefox->profile);
	AUTO_FREE char *system = must_format("Linux %s", kernels ?: "");
	struct json *json = &firefox->json;

	json_open(json_key(json, "meta"), '{');
	json_unsigned(json_key(json, "version"), GECKO_VERSION);
	json_unsigned(json_key(json, "preprocessedProfileVersion"), PROCESSED_VERSION);
	json_string(json_key(json, "product"), product);
	json_string(json_key(json, "oscpu"), system);
	if (device)
		json_string(json_key(json, "device"), device);
	json_string(json_key(json, "abi"), machines ?: "");
	json_milliseconds(json_key(json, "interval"),
			  find_interval(&firefox->threads, job->source.event));
	write_start(json, firefox->profile->hosts.items[0]);
	json_raw(json,
		 "\"importedFrom\":\"reperf " REPERF_VERSION "\","
		 "\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,\"markerSchema\":[],"
		 "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true");
	if (job->source.event->counts_time)
		json_raw(json, "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\","
			       "\"threadCPUDelta\":\"ns\"}");
	write_categories(json, job->source.event->is_thread_time);
	json_close(json, '}');
}

/*
 * The profiler shows a sample's stack from its time on, but takes its CPU time to lie before it. So
 * a stretch of time needs a row at each end.
 */
static void add_stretch_rows(struct firefox *firefox, const struct timed_sample *timed,
			     uint64_t weight)
{
	const struct tally *tally = &firefox->profile->tallies.items[timed->tally];
	enum thread_state state = tally_state(firefox->profile, tally);
	bool is_running = state == THREAD_RUNNING;
	uint32_t stack =
		is_running ? firefox_tables_stack(&firefox->tables, tally->stack)
			   : firefox_tables_waiting_stack(&firefox->tables, tally->stack, state);

	vector_push(&firefox->rows, (struct sample_row){ timed->time, weight, 0, stack });
	vector_push(&firefox->rows, (struct sample_row){ timed->time + timed->period, 0,
							 is_running ? timed->period : 0, stack });
}

static void list_rows(struct firefox *firefox, const struct thread_timeline *thread)
{
	firefox->rows.count = 0;
	vector_for_each(item, &thread->timed_samples) {
		const struct timed_sample *timed = *item;
		uint32_t stack = firefox->stacks_by_tally[timed->tally];
		uint64_t weight = firefox->job->counts_samples ? 1 : timed->period;

		if (vector_last(&thread->timed_samples) - item >= TIMELINE_LEAD)
			prefetch(item[TIMELINE_LEAD]);
		if (firefox->job->source.event->is_thread_time)
			add_stretch_rows(firefox, timed, weight);
		else
			vector_push(&firefox->rows,
				    (struct sample_row){
					    timed->time, weight, timed->period,
					    firefox_tables_stack(&firefox->tables, stack) });
	}
}

static void write_weights(struct firefox *firefox)
{
	const struct export_job *job = firefox->job;
	bool weighs_time = job->source.event->counts_time && !job->counts_samples;
	struct json *json = &firefox->json;

	if (job->source.event->counts_time) {
		json_open(json_key(json, "threadCPUDelta"), '[');
		vector_for_each(row, &firefox->rows)
			json_unsigned(json, row->cpu_time);
		json_close(json, ']');
	}
	json_string(json_key(json, "weightType"), weighs_time ? "tracing-ms" : "samples");
	if (job->counts_samples && !job->source.event->is_thread_time) {
		json_raw(json, "\"weight\":null");
		return;
	}
	json_open(json_key(json, "weight"), '[');
	vector_for_each(row, &firefox->rows)
		(weighs_time ? json_milliseconds : json_unsigned)(json, row->weight);
	json_close(json, ']');
}

static void write_samples(struct firefox *firefox, const struct thread_timeline *thread)
{
	uint64_t time = thread->task->host->first_time;
	struct json *json = &firefox->json;

	list_rows(firefox, thread);
	json_open(json_key(json, "samples"), '{');
	json_unsigned(json_key(json, "length"), firefox->rows.count);
	json_open(json_key(json, "stack"), '[');
	vector_for_each(row, &firefox->rows)
		json_unsigned(json, row->stack);
	json_close(json, ']');
	json_open(json_key(json, "timeDeltas"), '[');
	vector_for_each(row, &firefox->rows) {
		uint64_t next = MAX(time, row->time); /* The profiler searches by time. */

		json_milliseconds(json, next - time);
		time = next;
	}
	json_close(json, ']');
	write_weights(firefox);
	json_close(json, '}');
}

/* The profiler wants each id once, so a reused one is "ID.1", and one on a later host "ID@1". */
static void write_id(struct json *json, int32_t id, uint32_t reuses,
		     const struct profile_host *host)
{
	struct buffer *text = json_value(json);

	buffer_format(text, "\"%d", id);
	if (reuses)
		buffer_format(text, ".%u", reuses);
	if (host->id)
		buffer_format(text, "@%u", host->id);
	buffer_add_char(text, '"');
}

static void write_thread(struct firefox *firefox, const struct thread_timeline *thread)
{
	const struct profile_task *task = thread->task;
	const struct profile_task *leader =
		table_get(&firefox->main_threads, process_number(task)) ?: task;
	AUTO_FREE char *process = origin_on_host(firefox->profile, task->host, leader->comm);
	struct json *json = &firefox->json;

	json_open(json, '{');
	json_string(json_key(json, "name"), task->comm);
	json_string(json_key(json, "processName"), process);
	write_id(json_key(json, "pid"), task->pid, task->pid_reuses, task->host);
	if (task->tid_reuses || task->host->id)
		write_id(json_key(json, "tid"), task->tid, task->tid_reuses, task->host);
	else
		json_signed(json_key(json, "tid"), task->tid);
	json_bool(json_key(json, "isMainThread"), task->pid == task->tid);
	json_raw(json, "\"processType\":\"default\",\"processStartupTime\":0,"
		       "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
		       "\"pausedRanges\":[],\"markers\":{\"length\":0,\"category\":[],\"data\":[],"
		       "\"name\":[],\"phase\":[],\"startTime\":[],\"endTime\":[]}");
	write_samples(firefox, thread);
	json_close(json, '}');
}

void firefox_write(const struct export_job *job)
{
	const struct profile *profile = job->source.profile;
	struct firefox firefox = { .job = job,
				   .profile = profile,
				   .json = json_to_sink(job->sink),
				   .threads = thread_timelines_split(profile, job->source.event) };
	struct json *json = &firefox.json;

	firefox_tables_init(&firefox.tables, profile);
	firefox.stacks_by_tally = must_zalloc(profile->tallies.count, sizeof(uint32_t));
	for (size_t i = 0; i < profile->tallies.count; i++)
		firefox.stacks_by_tally[i] = profile->tallies.items[i].stack;
	vector_for_each(thread, &firefox.threads.all) {
		const struct profile_task *task = (*thread)->task;

		if (task->pid == task->tid)
			table_put(&firefox.main_threads, process_number(task), (void *)task);
	}
	json_open(json, '{');
	write_meta(&firefox);
	json_open(json_key(json, "threads"), '[');
	vector_for_each(thread, &firefox.threads.all)
		write_thread(&firefox, *thread);
	json_close(json, ']');
	firefox_tables_write(&firefox.tables, json);
	json_close(json, '}');
	buffer_add_char(json->text, '\n');

	firefox_tables_free(&firefox.tables);
	free(firefox.stacks_by_tally);
	vector_free(&firefox.rows);
	table_free(&firefox.main_threads);
	thread_timelines_free(&firefox.threads);
}
