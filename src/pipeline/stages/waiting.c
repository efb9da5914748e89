/*
 * Turns the switches of threads into samples of the events off-cpu and wall, whose periods are
 * nanoseconds. The work is in pipeline/waits/: tracker, life, ledger and output, in that order.
 */
#include <inttypes.h>

#include "base/prefetch.h"
#include "pipeline/stages/stage.h"
#include "pipeline/waits/tracker.h"

/* In entries: how far ahead of its use each is prefetched, and then what it points to. */
#define ENTRY_LEAD 8
#define CONTENT_LEAD 4

struct waiting {
	struct session *session;
	struct wait_source source;
	struct stack_keeper keeper;
	struct wait_output output;
	struct ledger ledger;
	struct tracker tracker;
	VECTOR(enum event_use) event_uses;
};

/* A batch is often resolved on another core, so all of it misses this one's cache. */
static void prefetch_ahead(const struct batch *batch, const struct entry *entry)
{
	const struct entry *end = batch->entries.items + batch->entries.count;

	if (end - entry > ENTRY_LEAD) {
		prefetch(&entry[ENTRY_LEAD].record);
		prefetch(&entry[ENTRY_LEAD].record.sample);
		prefetch(&entry[ENTRY_LEAD].task);
		prefetch(&entry[ENTRY_LEAD].sample.raw);
		prefetch(&entry[ENTRY_LEAD].leaf);
		prefetch(&entry[ENTRY_LEAD].end);
	}
	if (end - entry <= CONTENT_LEAD || entry[CONTENT_LEAD].record.kind != RECORD_SAMPLE ||
	    entry[CONTENT_LEAD].is_undecoded)
		return;
	entry += CONTENT_LEAD;
	prefetch(entry->sample.raw.data);
	prefetch_at(entry->sample.raw.data, CACHE_LINE - 1);
	for (size_t offset = 0; offset < entry->depth * sizeof(struct step); offset += CACHE_LINE)
		prefetch_at(batch_stack(batch, entry), offset);
}

static void time_batch(void *context, struct batch *batch, unsigned worker __attribute__((unused)))
{
	struct waiting *waiting = context;

	vector_for_each(entry, &batch->entries) {
		prefetch_ahead(batch, entry);
		wait_output_pass(&waiting->output, batch, entry);
		tracker_read(&waiting->tracker, batch, entry);
	}
	wait_output_flush(&waiting->output, batch);
}

static bool end_lives(void *context, struct batch *batch)
{
	struct waiting *waiting = context;
	bool has_more = tracker_end_some(&waiting->tracker, waiting->session->machine);

	wait_output_flush(&waiting->output, batch);
	return has_more;
}

static double seconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / 1e9;
}

static void note_missing_time(const struct waiting *waiting)
{
	const struct ledger *ledger = &waiting->ledger;
	struct notes *notes = waiting->session->notes;
	const char *path = waiting->session->info->path;

	if (ledger->by_state[THREAD_UNKNOWN])
		notes_add(notes,
			  "%s has gaps: for %.6f s of its threads' time %s, which --wall shows as "
			  "[records lost] and --off-cpu leaves out; record with %s",
			  path, seconds(ledger->by_state[THREAD_UNKNOWN]),
			  losses_count(&waiting->tracker.presence.context.losses)
				  ? "records were lost"
				  : "a switch is missing",
			  losses_count(&waiting->tracker.presence.context.losses)
				  ? "a larger -m"
				  : "--switch-events, and on all CPUs");
	if (ledger->summed)
		notes_add(
			notes,
			"%s has %.6f s of waits that perf added up, without their times; they count "
			"in totals only, and not in a timeline or with --time or --cpu",
			path, seconds(ledger->summed));
	if (waiting->tracker.presence.omitted_waiting && waiting->session->options.waits.view)
		notes_add(notes,
			  "%s is timed as simpleperf does it, which leaves out %.6f s before the "
			  "threads' first records and after their last",
			  path, seconds(waiting->tracker.presence.omitted_waiting));
	if (ledger->follower.forgotten_waiting)
		notes_add(
			notes,
			"%.6f s of waits in %s reach back over too many switches, and were followed "
			"only as far as the waker's name; record a shorter time",
			seconds(ledger->follower.forgotten_waiting), path);
}

static void note_missing_stacks(const struct waiting *waiting)
{
	const struct wait_source *source = &waiting->source;
	struct notes *notes = waiting->session->notes;
	const char *path = waiting->session->info->path;

	if (!source->has_stacks)
		notes_add(notes,
			  "%s has no stacks of threads that leave the CPU, so waits are under "
			  "[off CPU, no stack]; record as root with `" RECORD_WAITS_COMMAND "`",
			  path);
	if (source->skips_switches && waiting->tracker.unsampled_switches)
		notes_add(
			notes,
			"%s has %" PRIu64
			" waits under [off CPU, no stack], as %s samples only some switches; "
			"record without -F and -c, and set rates in the events: cpu-clock/freq=999/, context-switches/period=1/",
			path, waiting->tracker.unsampled_switches, source->skips_switches->name);
	if (waiting->output.wall && source->on_cpu && !source->on_cpu_follows_time)
		notes_add(notes,
			  "the time on the CPU is shared out by the samples of %s, which do not "
			  "follow time; add -e cpu-clock to perf record",
			  source->on_cpu->name);
}

static void finish_waiting(void *context)
{
	struct waiting *waiting = context;

	note_missing_time(waiting);
	note_missing_stacks(waiting);
	ledger_free(&waiting->ledger);
	tracker_free(&waiting->tracker);
	wait_output_free(&waiting->output);
	stack_keeper_free(&waiting->keeper);
	wait_source_free(&waiting->source);
	vector_free(&waiting->event_uses);
	free(waiting);
}

/* The session has had the event of a view that was asked for from the start. */
static void choose_events(struct waiting *waiting)
{
	struct wait_output *output = &waiting->output;
	struct session *session = waiting->session;

	if (session->options.waits.view == WAITS_OFF_CPU) {
		output->off_cpu = session_event(session, 0);
	} else if (session->options.waits.view == WAITS_WALL) {
		output->wall = session_event(session, 0);
	} else {
		output->off_cpu = session_add_event(session, wait_event(WAITS_OFF_CPU));
		if (waiting->source.times_running)
			output->wall = session_add_event(session, wait_event(WAITS_WALL));
	}
}

static enum event_use use_of(const struct waiting *waiting, enum event_role role)
{
	bool is_for_stacks = role == ROLE_WAKES	   ? waiting->tracker.names_wakers
			     : role == ROLE_ON_CPU ? waiting->output.wall || waiting->ledger.follows
						   : true;

	if (waiting->session->options.waits.view == WAITS_UNASKED)
		return USE_SAMPLES;
	if (role == ROLE_NONE || role == ROLE_HAS_RUN)
		return role == ROLE_NONE ? USE_NOTHING : USE_UNDECODED;
	return is_for_stacks ? USE_SAMPLES : USE_WITHOUT_STACKS;
}

/* A wait that is asked for may begin at any time, and be ended by any thread. */
static void widen_demand(struct waiting *waiting, struct demand *demand)
{
	vector_for_each(role, &waiting->source.roles)
		vector_push(&waiting->event_uses, use_of(waiting, *role));
	demand->event_uses = waiting->event_uses.items;
	demand->record_kinds |= TRACKED_RECORD_KINDS;
	demand->stacks = demand->filtered_samples = demand->all_times = true;
}

bool waiting_start(struct session *session, struct demand *demand, struct stage *out)
{
	const struct wait_options *options = &session->options.waits;
	bool is_wanted = options->view ||
			 (demand->offers_waits && !demand->parallelism && !options->is_declined);
	struct wait_source source;
	struct waiting *waiting;

	if (!is_wanted && (!options->suggests_flags || options->is_declined))
		return false;
	wait_source_find(session->info, &source);
	if (!is_wanted && source.clock != CLOCKED_BY_NOTHING)
		notes_add(session->notes,
			  "the waits of threads were recorded too; --off-cpu shows "
			  "how long they took, and --wall adds the time on the CPU");
	if (!is_wanted || source.clock == CLOCKED_BY_NOTHING) {
		wait_source_free(&source);
		return false;
	}
	waiting = NEW(struct waiting);
	waiting->session = session;
	waiting->source = source;
	waiting->output = (struct wait_output){ .session = session, .demand = *demand };
	choose_events(waiting);
	stack_keeper_init(&waiting->keeper, session);
	ledger_init(&waiting->ledger, &waiting->output, &waiting->keeper, source.on_cpu != NULL);
	tracker_init(&waiting->tracker, &waiting->source, &waiting->ledger, &waiting->keeper);
	widen_demand(waiting, demand);
	*out = (struct stage){ .in_order = true,
			       .context = waiting,
			       .run = time_batch,
			       .drain = end_lives,
			       .finish = finish_waiting };
	return true;
}
