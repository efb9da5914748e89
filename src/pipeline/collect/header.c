/* What a profile takes from a recording's header and from the filters. */
#include "pipeline/collect/collector.h"

#include "base/clock.h"
#include "perfdata/wall_clock.h"

static enum event_scope scope_of(const struct event_attr *attr)
{
	if (attr->type == EVENT_HARDWARE || attr->type == EVENT_SOFTWARE ||
	    attr->type == EVENT_HARDWARE_CACHE)
		return EVENT_GENERIC;
	return attr->type == EVENT_TRACEPOINT ? EVENT_TRACED : EVENT_OF_MACHINE;
}

static bool counts_time(const struct event *event)
{
	enum {
		SOFTWARE_CPU_CLOCK,
		SOFTWARE_TASK_CLOCK
	};
	const struct event_attr *attr = &event->attr;

	return event->is_off_cpu || event->is_thread_time ||
	       (attr->type == EVENT_SOFTWARE &&
		(attr->config == SOFTWARE_CPU_CLOCK || attr->config == SOFTWARE_TASK_CLOCK));
}

static void add_event(struct profile *profile, const struct session *session,
		      const struct event *event)
{
	struct profile_event *row = profile_add_row(
		profile, events,
		(struct profile_event){
			.name = profile_string(profile, event->name),
			.scope = event->is_thread_time ? EVENT_TRACED : scope_of(&event->attr),
			.type = event->attr.type,
			.code = event->attr.config,
			.machine = profile->hosts.items[0]->machine,
			.counts_user = !attr_has(&event->attr, ATTR_EXCLUDE_USER),
			.counts_kernel = !attr_has(&event->attr, ATTR_EXCLUDE_KERNEL),
			.counts_time = counts_time(event),
			.is_thread_time = event->is_thread_time,
			.repeats_others = event->is_thread_time && !session->options.waits.view,
			.frequency = attr_has(&event->attr, ATTR_FREQUENCY)
					     ? event->attr.sample_period
					     : 0,
			.is_dummy = event->is_dummy,
			.group_name = profile_string(profile, event->group_name),
		});

	row->leader = profile->events.items[MIN(event->leader->index, row->id)];
}

static const char *sole_name(struct profile *profile, const struct string_set *names)
{
	return names->table.count == 1 ? profile_string(profile, table_next(&names->table, 0)->item)
				       : NULL;
}

static void add_new_events(struct profile *profile, const struct session *session)
{
	while (profile->events.count < session_event_count(session))
		add_event(profile, session, session_event(session, profile->events.count));
}

static uint64_t clock_start_of(const struct recording_info *info)
{
	struct wall_clock clock;

	return wall_clock_read(info, &clock)
		       ? clock.wall_time - MIN(clock.wall_time, clock.sample_time)
		       : 0;
}

struct profile *profile_describe(const struct session *session)
{
	const struct recording_info *info = session->info;
	struct profile *profile = profile_new();
	struct profile_host host = {
		.name = profile_string(profile, info->hostname),
		.machine = profile_string(profile, info->machine),
		.big_endian = info->big_endian,
		.first_time = UINT64_MAX,
	};
	struct profile_recording recording = {
		.name = profile_string(profile, info->path),
		.host = profile_add_row(profile, hosts, host),
		.os_release = profile_string(profile, info->os_release),
		.clock_start = clock_start_of(info),
		.facts = profile_facts(profile, info->facts),
	};

	profile->name = profile_add_row(profile, recordings, recording)->name;
	profile->sole = (struct sole_names){ sole_name(profile, &session->filter.comms),
					     sole_name(profile, &session->filter.binaries),
					     sole_name(profile, &session->filter.symbols) };
	add_new_events(profile, session);
	return profile;
}

static void find_start(struct profile_host *host, const struct recording_info *info)
{
	struct wall_clock clock;

	if (host->first_time > host->last_time)
		return;
	host->is_start_estimated = !wall_clock_read(info, &clock);
	/* The recorder closes the file soon after its last sample. */
	if (host->is_start_estimated) {
		clock.wall_time = (uint64_t)info->modified_at * NANOSECONDS_PER_SECOND;
		clock.sample_time = MAX(info->last_sample_time, host->last_time);
	}
	host->started_at = clock.wall_time + host->first_time - clock.sample_time;
	if ((int64_t)host->started_at < 0)
		host->started_at = 0;
}

void profile_complete_header(struct profile *profile, const struct session *session)
{
	const struct record_counts *counts = recording_counts(session->recording);

	find_start(profile->hosts.items[0], session->info);
	add_new_events(profile, session);
	for (size_t i = 0; i < session_recorded_event_count(session); i++)
		profile->events.items[i]->recorded_samples = counts->by_event[i].samples;
	profile->recordings.items[0]->lost_samples = session->census.lost_samples;
}
