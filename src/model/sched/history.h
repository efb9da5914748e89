/* Each turn that a thread had on a CPU, and their sums: the figures of `sched timehist`. */
#pragma once

#include "model/sched/reader.h"

struct history_options {
	const struct filter *filter; /* Its threads, CPUs and times. */
	struct number_ranges priorities;
	/* Show only idle turns, and add each to the thread that left the CPU idle. */
	bool follows_idle;
};

/* Times are nanoseconds, and 0 where the recording does not tell. */
struct turn {
	uint64_t end, run;
	uint64_t wait;		   /* From the end of the thread's last turn. */
	uint64_t delay;		   /* The part of that in which it could have run. */
	uint64_t before_migration; /* The part of the delay that was spent on another CPU. */
};

struct turn_sums {
	uint64_t count, run, shortest, longest, migrations;
	uint64_t asleep, uninterruptible, preempted, delay;
	double mean, squared_deviations;
};

struct thread_history {
	uint64_t left_at, ready_at, migrated_at;
	char left_in; /* The state. */
	struct turn_sums sums;
};

struct cpu_history {
	uint64_t switched_at;
	bool has_run_threads;
	const struct sched_thread *last_thread; /* Before the present idle turn. */
	struct thread_history idle;
};

struct turn_history {
	struct history_options options;
	struct sched_reader reader;
	VECTOR(struct thread_history) threads; /* By id. Both may be shorter than the reader's. */
	VECTOR(struct cpu_history) cpus;
	uint64_t first_time, last_time; /* Of the turns that were shown. */
	bool has_skipped_threads;
};

/* Free the history whatever the result. */
bool turn_history_init(struct turn_history *history, const struct recording_info *info,
		       const struct history_options *options, struct error *err);
void turn_history_free(struct turn_history *history);

/* Takes each of the reader's events; true if it is to be shown. A switch fills *turn. */
bool turn_history_add(struct turn_history *history, const struct sched_event *event,
		      struct turn *turn);

/* The standard error of the mean run time, as a percentage of that mean. */
double turn_sums_relative_error(const struct turn_sums *sums);
