#include "model/sched/history.h"

#include <math.h>

bool turn_history_init(struct turn_history *history, const struct recording_info *info,
		       const struct history_options *options, struct error *err)
{
	*history = (struct turn_history){ .options = *options };
	return sched_reader_init(&history->reader, info, err);
}

void turn_history_free(struct turn_history *history)
{
	vector_free(&history->threads);
	vector_free(&history->cpus);
	sched_reader_free(&history->reader);
}

static void add_run(struct turn_sums *sums, uint64_t run)
{
	double deviation = (double)run - sums->mean;

	sums->shortest = sums->count++ ? MIN(sums->shortest, run) : run;
	sums->longest = MAX(sums->longest, run);
	sums->run += run;
	sums->mean += deviation / (double)sums->count;
	sums->squared_deviations += deviation * ((double)run - sums->mean);
}

double turn_sums_relative_error(const struct turn_sums *sums)
{
	double count = (double)sums->count;

	if (sums->count < 2 || !sums->run)
		return 0;
	return 100 * sqrt(sums->squared_deviations / (count - 1) / count) / sums->mean;
}

static void add_turn(struct thread_history *thread, const struct turn *turn)
{
	struct turn_sums *sums = &thread->sums;

	add_run(sums, turn->run);
	sums->delay += turn->delay;
	if (thread->left_in == 'R')
		sums->preempted += turn->wait;
	else if (thread->left_in == 'D')
		sums->uninterruptible += turn->wait;
	else
		sums->asleep += turn->wait;
}

static bool is_selected(const struct turn_history *history, const struct sched_thread *thread)
{
	return filter_passes_task(history->options.filter, &thread->task) &&
	       number_ranges_have(&history->options.priorities, (uint32_t)thread->priority);
}

/* Cuts a turn to the first of the chosen times that it overlaps; false if there is none. */
static bool cut_to_times(const struct number_ranges *times, uint64_t *start, uint64_t *end)
{
	vector_for_each(range, &times->ranges) {
		if (*end < range->first || (*start ?: *end) > range->last)
			continue;
		*start = *start ? MAX(*start, range->first) : 0;
		*end = MIN(*end, range->last);
		return true;
	}
	return !times->ranges.count;
}

/* start is 0 for a CPU's first turn, which began before the recording. */
static struct turn measure_turn(const struct thread_history *thread, uint64_t start, uint64_t end)
{
	struct turn turn = { .end = end };

	if (!start || start > end)
		return turn;
	turn.run = end - start;
	if (thread->left_at && thread->left_at <= start)
		turn.wait = start - thread->left_at;
	if (!thread->ready_at || thread->ready_at > start)
		return turn;
	turn.delay = start - thread->ready_at;
	if (thread->migrated_at > thread->ready_at && thread->migrated_at < start)
		turn.before_migration = thread->migrated_at - thread->ready_at;
	return turn;
}

static bool count_turn(struct turn_history *history, const struct sched_event *event,
		       struct thread_history *thread, const struct turn *turn)
{
	const struct sched_thread *last = history->cpus.items[event->cpu].last_thread;
	bool is_idle = event->subject->is_idle, follows_idle = history->options.follows_idle;

	if (follows_idle && !is_idle && !event->next->is_idle)
		return false;
	if (!is_selected(history, follows_idle && is_idle && last ? last : event->subject)) {
		history->has_skipped_threads = true;
		return false;
	}
	if (is_idle || !follows_idle)
		add_turn(thread, turn);
	if (!follows_idle)
		return true;
	if (is_idle && last)
		add_run(&vector_reach(&history->threads, last->id)->sums, turn->run);
	return is_idle && last;
}

static bool add_switch(struct turn_history *history, const struct sched_event *event,
		       struct turn *turn)
{
	const struct filter *filter = history->options.filter;
	struct cpu_history *cpu = &history->cpus.items[event->cpu];
	struct thread_history *thread =
		event->subject->is_idle ? &cpu->idle : &history->threads.items[event->subject->id];
	uint64_t start = cpu->switched_at, end = event->time;
	bool is_shown = false;

	if (number_ranges_have(&filter->cpus, event->cpu) &&
	    cut_to_times(&filter->times, &start, &end)) {
		*turn = measure_turn(thread, start, end);
		is_shown = count_turn(history, event, thread, turn);
		history->first_time = history->first_time ?: end;
		history->last_time = end;
	}
	thread->left_at = cpu->switched_at = event->time;
	thread->left_in = event->payload.state;
	thread->ready_at = event->payload.state == 'R' ? event->time : 0;
	thread->migrated_at = 0;
	cpu->last_thread = event->subject->is_idle ? NULL : event->subject;
	return is_shown;
}

bool turn_history_add(struct turn_history *history, const struct sched_event *event,
		      struct turn *turn)
{
	const struct filter *filter = history->options.filter;
	struct thread_history *thread = vector_reach(&history->threads, event->subject->id);
	bool is_in_view;

	vector_reach(&history->cpus, event->cpu)->has_run_threads |= !event->running->is_idle;
	if (event->payload.kind == SCHEDULER_SWITCH)
		return add_switch(history, event, turn);
	if (event->payload.kind == SCHEDULER_RUNTIME)
		return false;
	is_in_view = number_ranges_have(&filter->cpus, event->cpu) &&
		     number_ranges_have(&filter->times, event->time);
	if (event->payload.kind == SCHEDULER_MIGRATE) {
		thread->migrated_at = event->time;
		thread->sums.migrations += is_in_view;
	} else if (!thread->ready_at) {
		thread->ready_at = event->time;
	}
	return is_in_view && !history->options.follows_idle &&
	       (is_selected(history, event->running) || is_selected(history, event->subject));
}
