#include "text/sched/summary.h"

#include <inttypes.h>

#include "text/sched/cells.h"

#define RULE_WIDTH 117

struct summary_row {
	const struct sched_thread *thread;
	const struct turn_sums *sums;
};

static bool is_same_cause(const void *item, const void *key)
{
	const struct idle_cause *a = item, *b = key;

	return a->cpu == b->cpu && a->callers == b->callers;
}

struct idle_cause *idle_causes_find(struct idle_causes *causes, uint32_t cpu, const char *callers)
{
	struct idle_cause key = { cpu, .callers = string_set_add(&causes->callers, callers) };
	uint64_t hash = hash_combine(cpu, (uintptr_t)key.callers);
	struct idle_cause *cause = table_find(&causes->by_key, hash, is_same_cause, &key);

	if (!cause) {
		cause = arena_copy(&causes->callers.arena, &key, sizeof(key));
		table_insert(&causes->by_key, hash, cause);
		vector_push(&causes->all, cause);
	}
	return cause;
}

void idle_causes_free(struct idle_causes *causes)
{
	vector_free(&causes->all);
	table_free(&causes->by_key);
	string_set_free(&causes->callers);
}

static void add_heading(struct buffer *text, bool follows_idle, bool by_state)
{
	buffer_format(text, "\n%s summary\n%*s  parent  %s\n",
		      follows_idle ? "Idle-time"
		      : by_state   ? "Wait-time"
				   : "Runtime",
		      THREAD_LABEL_WIDTH, "comm",
		      follows_idle ? "sched-out    idle-time   min-idle    avg-idle    max-idle  "
				     "stddev  migrations"
		      : by_state
			      ? " sched-in     run-time      sleep      iowait     preempt       "
				"delay"
			      : " sched-in     run-time    min-run     avg-run     max-run  "
				"stddev  migrations");
	buffer_format(text,
		      "%*s            (count)       (msec)     (msec)      (msec)      (msec)",
		      THREAD_LABEL_WIDTH, "");
	buffer_format(text, "       %s\n", by_state ? "(msec)" : "%");
	buffer_add_repeated(text, '-', RULE_WIDTH);
	buffer_add_char(text, '\n');
}

static void add_row(struct buffer *text, const struct summary_row *row, bool by_state)
{
	AUTO_BUFFER struct buffer label = { 0 };
	const struct turn_sums *sums = row->sums;

	add_thread_label(&label, row->thread);
	buffer_format(text, "%*s   %5d  %9" PRIu64 " ", THREAD_LABEL_WIDTH, buffer_string(&label),
		      row->thread->parent, sums->count);
	add_milliseconds(text, sums->run, 8);
	add_milliseconds(text, by_state ? sums->asleep : sums->shortest, 6);
	add_milliseconds(text, by_state ? sums->uninterruptible : sums->run / sums->count, 7);
	add_milliseconds(text, by_state ? sums->preempted : sums->longest, 7);
	if (by_state)
		add_milliseconds(text, sums->delay, 7);
	else
		buffer_format(text, "  %5.2f   %5" PRIu64, turn_sums_relative_error(sums),
			      sums->migrations);
	buffer_add_char(text, '\n');
}

static int compare_rows(const void *first, const void *second)
{
	const struct summary_row *a = first, *b = second;

	return COMPARE(a->thread->task.tid, b->thread->task.tid)
		       ?: COMPARE(a->thread->id, b->thread->id);
}

/* Returns how many there were, and adds their counts and run times to *total. */
static size_t add_rows(struct buffer *text, const struct turn_history *history, bool by_state,
		       struct turn_sums *total)
{
	VECTOR(struct summary_row) rows = { 0 };
	size_t count;

	for (size_t id = 0; id < history->threads.count; id++) {
		if (history->threads.items[id].sums.count)
			vector_push(&rows,
				    (struct summary_row){ history->reader.threads.items[id],
							  &history->threads.items[id].sums });
	}
	vector_sort(&rows, compare_rows);
	vector_for_each(row, &rows) {
		add_row(text, row, by_state);
		total->count += row->sums->count;
		total->run += row->sums->run;
	}
	if (!rows.count)
		buffer_add_text(text, "<no still running tasks>\n");
	count = rows.count;
	vector_free(&rows);
	return count;
}

static struct cpu_history cpu_of(const struct turn_history *history, uint32_t cpu)
{
	return cpu < history->cpus.count ? history->cpus.items[cpu] : (struct cpu_history){ 0 };
}

static void add_idle_times(struct buffer *text, const struct turn_history *history)
{
	uint64_t span = history->last_time - history->first_time;

	buffer_add_text(text, "\nIdle stats:\n");
	for (uint32_t i = 0; i < history->reader.cpu_count; i++) {
		struct cpu_history cpu = cpu_of(history, i);

		if (!number_ranges_have(&history->options.filter->cpus, i))
			continue;
		if (!cpu.switched_at && !cpu.has_run_threads) {
			buffer_format(text, "    CPU %2u idle entire time window\n", i);
			continue;
		}
		buffer_format(text, "    CPU %2u idle for ", i);
		add_milliseconds(text, cpu.idle.sums.run, 6);
		buffer_format(text, " msec  (%6.2f%%)\n",
			      span ? 100.0 * (double)cpu.idle.sums.run / (double)span : 0);
	}
}

static int compare_causes(const void *first, const void *second)
{
	const struct idle_cause *a = *(struct idle_cause *const *)first;
	const struct idle_cause *b = *(struct idle_cause *const *)second;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(b->time, a->time) ?: strcmp(a->callers, b->callers);
}

static void add_idle_causes(struct buffer *text, const struct turn_history *history,
			    struct idle_causes *causes)
{
	size_t next = 0;

	vector_sort(&causes->all, compare_causes);
	buffer_add_text(text, "\nIdle stats by callchain:\n");
	for (uint32_t cpu = 0; cpu < history->reader.cpu_count; cpu++) {
		buffer_format(text, "  CPU %2u:", cpu);
		add_milliseconds(text, cpu_of(history, cpu).idle.sums.run, 6);
		buffer_add_text(text, " msec\n  Idle time (msec)     Count  Callchains\n"
				      "  ----------------  --------  "
				      "--------------------------------------------------\n");
		for (; next < causes->all.count && causes->all.items[next]->cpu == cpu; next++) {
			const struct idle_cause *cause = causes->all.items[next];

			if (!cause->count)
				continue;
			add_milliseconds(text, cause->time, 14);
			buffer_format(text, " %8" PRIu64 "  %s\n", cause->count, cause->callers);
		}
		buffer_add_char(text, '\n');
	}
}

void timehist_print_summary(struct buffer *text, const struct turn_history *history, bool by_state,
			    struct idle_causes *causes)
{
	bool follows_idle = history->options.follows_idle;
	struct turn_sums total = { 0 };
	size_t thread_count;

	by_state &= !follows_idle;
	add_heading(text, follows_idle, by_state);
	thread_count = add_rows(text, history, by_state, &total);
	/* The rest is about the whole machine. */
	if (history->has_skipped_threads && !follows_idle)
		return;
	add_idle_times(text, history);
	if (causes)
		add_idle_causes(text, history, causes);
	vector_for_each(cpu, &history->cpus)
		total.count += cpu->idle.sums.count;
	buffer_format(text,
		      "\n    Total number of unique tasks: %zu\n"
		      "Total number of context switches: %" PRIu64 "\n"
		      "           Total run time (msec): ",
		      thread_count, total.count);
	add_milliseconds(text, total.run, 2);
	buffer_add_text(text, "\n    Total scheduling time (msec): ");
	add_milliseconds(text, history->last_time - history->first_time, 2);
	buffer_format(text, " (x %u)\n", history->reader.cpu_count);
}
