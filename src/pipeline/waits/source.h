/* What a recording can say about its threads' waits, judged by its header. */
#pragma once

#include "perfdata/scheduler.h"
#include "pipeline/waits/options.h"

/* Records all that can be used, for one command. The other lines are in docs/waits.md. */
#define RECORD_WAITS_COMMAND \
	"perf record --switch-events -g -e cpu-clock -e sched:sched_switch -e sched:sched_waking"

enum wait_clock {
	CLOCKED_BY_NOTHING,
	CLOCKED_BY_SWITCH_RECORDS,
	CLOCKED_BY_TRACEPOINT,	/* Every CPU's sched_switch, which also says who comes next. */
	CLOCKED_BY_NEXT_SAMPLE, /* Old simpleperf: a sample lasts until the thread's next one. */
	CLOCKED_BY_RECORDER,	/* perf's --off-cpu: each wait is a sample with its length. */
};

/* What a sample of an event says about its thread. */
enum event_role {
	ROLE_NONE,
	ROLE_ON_CPU,
	ROLE_LEAVES_CPU,
	ROLE_WAKES,
	ROLE_HAS_RUN, /* For so long. It dates a switch that is missing. */
	ROLE_HAS_WAITED,
};

struct wait_source {
	enum wait_clock clock;
	struct scheduler_decoder *decoder;
	VECTOR(enum event_role) roles;	    /* By event. */
	const struct event *on_cpu;	    /* The first with that role, or NULL. */
	const struct event *skips_switches; /* It has their stacks, but may sample only some. */
	bool has_stacks;		    /* Of threads that leave the CPU. */
	bool has_states;		    /* It tells sleeping from uninterruptible. */
	bool has_wakeups, has_wakers;
	bool times_running;	  /* Without that, there is no wall time. */
	bool on_cpu_follows_time; /* It is a clock or a hardware counter, unlike page faults. */
	/*
	 * A sample on the CPU stands for its period, and not for a measured share of the thread's
	 * running. That is all there is with perf's --off-cpu, and it is how simpleperf counts.
	 */
	bool weighs_periods;
	/* As in simpleperf's own reports, a wait counts only if both of its ends were recorded. */
	bool omits_open_waits;
};

enum wait_lack {
	LACKS_SWITCHES,
	LACKS_WAIT_STACKS,
	LACKS_CPU_SAMPLES,
	LACKS_STATES,
	LACKS_WAKERS,
	WAIT_LACK_COUNT,
};

void wait_source_find(const struct recording_info *info, struct wait_source *out);
void wait_source_free(struct wait_source *source);

/* A bit for each enum wait_lack. Without switches, that is the only one. */
unsigned wait_source_lacks(const struct recording_info *info);
/* Whether the recording has what the options need. If not, the error says how to record it. */
bool wait_source_check(const struct recording_info *info, const struct wait_options *options,
		       struct error *err);
/* The event that the stage makes for a view. */
struct event wait_event(enum wait_view view);
/* For weighs_periods: the nanoseconds that a sample on the CPU stands for; 0 if unknown. */
uint64_t sample_duration(const struct event *event, uint64_t period);
