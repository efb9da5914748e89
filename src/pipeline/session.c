#include "pipeline/session.h"

#include "base/clock.h"

bool session_open(const char *path, const struct session_options *options, struct notes *notes,
		  struct session **out, struct error *err)
{
	uint64_t since = clock_now();
	struct recording *recording;
	struct session *session;

	if (!recording_open(path, notes, &recording, err))
		return false;
	*out = session = NEW(struct session);
	session->options = *options;
	session->notes = notes;
	session->recording = recording;
	session->info = recording_info(recording);
	session->binaries = binary_set_new(&options->lookup, session->info, notes);
	session->machine = machine_new(session->binaries);
	frame_table_init(&session->frames);
	session->rows = row_source_new();
	session->timing.start = since;
	timing_charge(&session->timing, PHASE_OPEN, &since);
	session->timing.peak_after_open = timing_peak_memory();
	return true;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	vector_for_each(event, &session->made_events)
		free(*event);
	vector_free(&session->made_events);
	census_free(&session->census);
	filter_free(&session->filter);
	row_source_free(session->rows);
	frame_table_free(&session->frames);
	machine_free(session->machine);
	binary_set_free(session->binaries);
	recording_free(session->recording);
	free(session);
}

const struct event *session_add_event(struct session *session, struct event event)
{
	struct event *made = NEW(struct event);

	*made = event;
	made->index = session_event_count(session);
	made->leader = made;
	made->group_size = 1;
	vector_push(&session->made_events, made);
	return made;
}

size_t session_event_count(const struct session *session)
{
	return session->info->events.count + session->made_events.count;
}

const struct event *session_event(const struct session *session, size_t index)
{
	size_t recorded = session->info->events.count;

	return index < recorded ? session->info->events.items[index]
				: session->made_events.items[index - recorded];
}

void session_report_progress(const struct session *session, const char *activity, double share)
{
	if (session->options.progress)
		session->options.progress(session->options.progress_context, activity, share);
}
