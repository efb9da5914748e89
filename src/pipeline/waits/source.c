#include "pipeline/waits/source.h"

#include "base/clock.h"

/* The configs of some software events. */
enum {
	CONFIG_CPU_CLOCK = 0,
	CONFIG_TASK_CLOCK = 1,
	CONFIG_CONTEXT_SWITCHES = 3,
	CONFIG_BPF_OUTPUT = 10,
};

/* How well an event's samples show where the time on the CPU went. */
enum cpu_rank {
	RANK_USELESS,
	RANK_SOFTWARE,
	RANK_HARDWARE,
	RANK_TIME,
};

static bool is_software(const struct event *event, uint64_t config)
{
	return event->attr.type == EVENT_SOFTWARE && event->attr.config == config;
}

static bool is_clock(const struct event *event)
{
	return is_software(event, CONFIG_CPU_CLOCK) || is_software(event, CONFIG_TASK_CLOCK);
}

/* Older versions of perf write these samples in the usual form, and not as raw data. */
static bool holds_waits(const struct event *event)
{
	return is_software(event, CONFIG_BPF_OUTPUT) &&
	       string_starts_with(event->name, "offcpu-time");
}

static bool is_placed(const struct event *event)
{
	return (event->attr.sample_type & SAMPLE_TIME) && (event->attr.sample_type & SAMPLE_TID);
}

static bool has_stacks(const struct event *event)
{
	return event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER);
}

/* A switch happens in the kernel, so an event that excludes the kernel has no samples. */
static bool samples_switches(const struct event *event)
{
	return is_placed(event) && !attr_has(&event->attr, ATTR_EXCLUDE_KERNEL) &&
	       (scheduler_kind_of(event) == SCHEDULER_SWITCH ||
		is_software(event, CONFIG_CONTEXT_SWITCHES));
}

static enum cpu_rank rank_on_cpu(const struct event *event)
{
	if (!is_placed(event) || event->is_dummy || event->attr.type == EVENT_TRACEPOINT ||
	    event->attr.type == EVENT_BREAKPOINT || is_software(event, CONFIG_CONTEXT_SWITCHES) ||
	    is_software(event, CONFIG_BPF_OUTPUT))
		return RANK_USELESS;
	if (is_clock(event) || strstr(event->name, "cycles"))
		return RANK_TIME;
	return event->attr.type == EVENT_SOFTWARE ? RANK_SOFTWARE : RANK_HARDWARE;
}

static bool starts_with_any(const char *word, const char *const *starts)
{
	while (*starts && !string_starts_with(word, *starts))
		starts++;
	return *starts;
}

/* No flag says so. A command is followed from its exec; a process is named in the command line. */
static bool follows_tasks(const struct recording_info *info, const struct event *event)
{
	static const char *const of_tasks[] = { "-p", "-t", "--pid", "--tid", NULL };
	static const char *const of_cpus[] = { "-a", "-ga", "--all-cpus", "-C", "--cpu", NULL };
	struct cursor c = recording_feature(info, FEATURE_COMMAND_LINE);
	bool names_tasks = false, names_cpus = false;

	for (uint32_t left = cursor_u32(&c); left && !c.overrun; left--) {
		const char *word = bytes_string(cursor_bytes(&c, cursor_u32(&c)), 0) ?: "";

		if (string_equals(word, "--"))
			break;
		names_tasks |= starts_with_any(word, of_tasks);
		names_cpus |= starts_with_any(word, of_cpus) || string_equals(word, "sched");
	}
	return attr_has(&event->attr, ATTR_ENABLE_ON_EXEC) || (names_tasks && !names_cpus);
}

/* The first event of each kind that bears on waits, or NULL. */
struct landmark_events {
	const struct event *writes_switches, *samples_switches, *with_switch_stacks,
		*decoded_switch;
	const struct event *waking, *holds_waits;
	enum cpu_rank best_rank;
};

static void take_first(const struct event **first, const struct event *event, bool fits)
{
	if (fits && !*first)
		*first = event;
}

static struct landmark_events survey_events(const struct recording_info *info,
					    const struct scheduler_decoder *decoder)
{
	struct landmark_events found = { 0 };

	vector_for_each(item, &info->events) {
		const struct event *event = *item;
		bool is_decoded = is_placed(event) && scheduler_can_decode(decoder, event);

		take_first(&found.writes_switches, event,
			   attr_has(&event->attr, ATTR_CONTEXT_SWITCH) && is_placed(event) &&
				   attr_has(&event->attr, ATTR_SAMPLE_ID_ALL));
		take_first(&found.samples_switches, event, samples_switches(event));
		take_first(&found.with_switch_stacks, event,
			   samples_switches(event) && has_stacks(event));
		take_first(&found.decoded_switch, event, samples_switches(event) && is_decoded);
		take_first(&found.waking, event,
			   is_decoded && scheduler_kind_of(event) == SCHEDULER_WAKING);
		take_first(&found.holds_waits, event, holds_waits(event));
		found.best_rank = MAX(found.best_rank, rank_on_cpu(event));
	}
	return found;
}

static enum wait_clock choose_clock(const struct recording_info *info,
				    const struct landmark_events *found)
{
	if (found->holds_waits && !(found->writes_switches && found->with_switch_stacks))
		return CLOCKED_BY_RECORDER;
	if (found->writes_switches)
		return CLOCKED_BY_SWITCH_RECORDS;
	if (info->is_simpleperf && found->samples_switches && found->best_rank)
		return CLOCKED_BY_NEXT_SAMPLE;
	if (found->decoded_switch && !follows_tasks(info, found->decoded_switch))
		return CLOCKED_BY_TRACEPOINT;
	return CLOCKED_BY_NOTHING;
}

static enum event_role role_of(const struct event *event, const struct wait_source *source,
			       const struct landmark_events *found)
{
	enum scheduler_kind kind = scheduler_kind_of(event);

	if (found->best_rank && rank_on_cpu(event) == found->best_rank)
		return ROLE_ON_CPU;
	if (source->clock == CLOCKED_BY_RECORDER)
		return holds_waits(event) ? ROLE_HAS_WAITED : ROLE_NONE;
	if (samples_switches(event))
		return ROLE_LEAVES_CPU;
	if (source->clock == CLOCKED_BY_TRACEPOINT && kind == SCHEDULER_RUNTIME && is_placed(event))
		return ROLE_HAS_RUN;
	if (source->clock != CLOCKED_BY_NEXT_SAMPLE && is_placed(event) &&
	    scheduler_can_decode(source->decoder, event) &&
	    kind == (found->waking ? SCHEDULER_WAKING : SCHEDULER_WAKEUP))
		return ROLE_WAKES;
	return ROLE_NONE;
}

void wait_source_find(const struct recording_info *info, struct wait_source *out)
{
	struct scheduler_decoder *decoder = scheduler_decoder_new(info);
	struct landmark_events found = survey_events(info, decoder);

	*out = (struct wait_source){ .clock = choose_clock(info, &found), .decoder = decoder };
	vector_for_each(event, &info->events) {
		enum event_role role = role_of(*event, out, &found);

		vector_push(&out->roles, role);
		take_first(&out->on_cpu, *event, role == ROLE_ON_CPU);
		out->has_wakeups |= role == ROLE_WAKES;
	}
	out->has_stacks = found.with_switch_stacks || out->clock == CLOCKED_BY_RECORDER;
	if (found.with_switch_stacks &&
	    (attr_has(&found.with_switch_stacks->attr, ATTR_FREQUENCY) ||
	     found.with_switch_stacks->attr.sample_period > 1))
		out->skips_switches = found.with_switch_stacks;
	out->has_states = found.decoded_switch && out->clock != CLOCKED_BY_RECORDER;
	out->on_cpu_follows_time = found.best_rank >= RANK_HARDWARE;
	out->omits_open_waits = info->is_simpleperf;
	out->weighs_periods = out->clock == CLOCKED_BY_RECORDER ||
			      (info->is_simpleperf && out->clock == CLOCKED_BY_SWITCH_RECORDS &&
			       out->on_cpu && is_clock(out->on_cpu));
	out->times_running =
		!out->weighs_periods || (out->on_cpu && sample_duration(out->on_cpu, 1));
	out->has_wakers = out->has_wakeups && found.waking && !out->weighs_periods;
}

void wait_source_free(struct wait_source *source)
{
	scheduler_decoder_free(source->decoder);
	vector_free(&source->roles);
}

struct event wait_event(enum wait_view view)
{
	return (struct event){
		.name = view == WAITS_WALL ? WALL_EVENT : OFF_CPU_EVENT,
		.attr.type = UINT32_MAX, /* No source of events has it. */
		.attr.sample_type =
			SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD | SAMPLE_CALLCHAIN,
		.is_thread_time = true,
	};
}

uint64_t sample_duration(const struct event *event, uint64_t period)
{
	if (is_clock(event))
		return period;
	if (attr_has(&event->attr, ATTR_FREQUENCY) && event->attr.sample_period)
		return NANOSECONDS_PER_SECOND / event->attr.sample_period;
	return 0;
}

unsigned wait_source_lacks(const struct recording_info *info)
{
	struct wait_source source;
	unsigned lacks = 1U << LACKS_SWITCHES;

	wait_source_find(info, &source);
	if (source.clock != CLOCKED_BY_NOTHING)
		lacks = (unsigned)(!source.has_stacks << LACKS_WAIT_STACKS |
				   !(source.on_cpu_follows_time && source.times_running)
					   << LACKS_CPU_SAMPLES |
				   !source.has_states << LACKS_STATES |
				   !source.has_wakers << LACKS_WAKERS);
	wait_source_free(&source);
	return lacks;
}

/* NULL if it has what the options need. */
static const char *find_lack(const struct wait_source *source, const struct wait_options *options)
{
	if (source->clock == CLOCKED_BY_NOTHING)
		return "does not record when threads leave the CPU and return to it";
	if (options->view == WAITS_WALL && !source->times_running)
		return "has the waits for --off-cpu, but nothing that times the running between them";
	if ((options->follows || options->names_wakers) && !source->has_wakers)
		return "does not record who ends a wait";
	return NULL;
}

bool wait_source_check(const struct recording_info *info, const struct wait_options *options,
		       struct error *err)
{
	struct wait_source source;
	const char *lack;

	if (options->view == WAITS_UNASKED)
		return true;
	wait_source_find(info, &source);
	lack = find_lack(&source, options);
	wait_source_free(&source);
	return !lack ||
	       error_set(err, ERROR_NO_DATA, "%s %s; record as root with `%s`", info->path, lack,
			 info->is_simpleperf && !options->follows && !options->names_wakers
				 ? "simpleperf record -g -e cpu-clock --trace-offcpu"
				 : RECORD_WAITS_COMMAND);
}
