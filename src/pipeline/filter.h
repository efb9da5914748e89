/* Which samples the user asked for. Zeroed lets all through. */
#pragma once

#include "base/patterns.h"
#include "perfdata/recording.h"
#include "pipeline/number_ranges.h"
#include "process/machine.h"

struct filter {
	struct string_set hosts, recordings; /* Names or patterns, which choose whole recordings. */
	struct string_set comms, cgroups, binaries, symbols;
	struct number_ranges pids, tids, cpus;
	struct string_set excluded_comms;
	struct number_ranges excluded_pids, excluded_tids;
	struct patterns focus, ignored, dropped; /* For pipeline/stages/selecting.c. */
	bool hides_inlined;		/* So a frame is dropped if its real function is. */
	struct number_ranges addresses; /* Samples at these pass --symbols too. */
	struct string_set outermost;	/* This and the next are for pipeline/stages/cutting.c. */
	struct patterns innermost;
	const char *opening_name, *closing_name; /* Of events, for pipeline/stages/gating.c. */
	bool shows_gate_samples;
	bool has_socket;
	uint64_t socket;
	/* Each --time, borrowed. What it means depends on the recording; see filter_fit(). */
	VECTOR(const char *) time_texts;
	struct number_ranges times;
	struct number_ranges socket_cpus; /* These three are fitted too. */
	const struct event *opening_event, *closing_event;
};

/* Each takes an option's text; option is its name, for the error. */
bool filter_add_names(struct string_set *set, const char *list, struct error *err);
bool filter_add_numbers(struct number_ranges *set, const char *option, const char *list,
			struct error *err);
/*
 * Makes a session's own filter, which has times for its recording and borrows the rest. Fails if
 * what is selected by was not recorded. Call filter_free_fitted() whatever the result.
 */
bool filter_fit(const struct filter *wanted, const struct recording_info *recording,
		struct filter *own, struct error *err);
void filter_free_fitted(struct filter *own);
void filter_free(struct filter *filter);

static inline bool filter_selects_by_stack(const struct filter *filter)
{
	return filter->focus.all.count || filter->ignored.all.count;
}

bool filter_passes_recording(const struct filter *filter, const char *path);
bool filter_passes_host(const struct filter *filter, const char *name); /* NULL if not recorded. */
bool filter_passes_task(const struct filter *filter, const struct task *task);
bool filter_passes_binary(const struct filter *filter, const struct binary *binary);
/* name is NULL for an unknown function, and symbol for an inlined one too. Slow with a symbol. */
bool filter_passes_function(const struct filter *filter, const char *name,
			    const struct symbol *symbol);

static inline bool filter_passes_cpu(const struct filter *filter, uint32_t cpu)
{
	return number_ranges_have(&filter->cpus, cpu) &&
	       number_ranges_have(&filter->socket_cpus, cpu);
}

/* Time and CPU: a record that fails this is not part of the profile at all. */
static inline bool filter_passes_record(const struct filter *filter, const struct record *record)
{
	return number_ranges_have(&filter->times, record->time) &&
	       filter_passes_cpu(filter, record->cpu);
}
