#include "pipeline/session.h"

#include "base/clock.h"
#include "pipeline/waits/source.h"

static bool open_recording(const struct recording_place *place, struct notes *notes,
			   struct pack_reader **pack, struct recording **out, struct error *err)
{
	*pack = NULL;
	if (place->pack_offset ? !pack_reader_open(place->path, place->pack_offset, place->name,
						   notes, pack, out, err)
			       : !recording_open(place->path, notes, out, err))
		return false;
	recording_rename(*out, place->member_name ?: place->name);
	return true;
}

bool session_open(const struct recording_place *place, const struct session_options *options,
		  struct notes *notes, struct session **out, struct error *err)
{
	uint64_t since = clock_now();
	struct recording *recording;
	struct pack_reader *pack;
	struct session *session;

	if (!open_recording(place, notes, &pack, &recording, err))
		return false;
	session = NEW(struct session);
	session->options = *options;
	session->notes = notes;
	session->recording = recording;
	session->pack = pack;
	session->info = recording_info(recording);
	if (options->keeps_file_order)
		recording_keep_file_order(session->recording);
	session->binaries = binary_set_new(&options->lookup, session->info, notes);
	session->machine = machine_new(session->binaries, options->merges_threads);
	frame_table_init(&session->frames);
	session->rows = row_source_new();
	if (!wait_source_check(session->info, &options->waits, err) ||
	    (pack && !pack_reader_load_tables(pack, session->binaries, &session->frames,
					      &session->tail_calls, err))) {
		session_free(session);
		return false;
	}
	if (options->waits.view != WAITS_UNASKED)
		session_add_event(session, wait_event(options->waits.view));
	session->timing.start = since;
	timing_charge(&session->timing, PHASE_OPEN, &since);
	session->timing.peak_after_open = timing_peak_memory();
	*out = session;
	return true;
}

void session_keep_only_binaries(struct session *session)
{
	if (!session->machine)
		return;
	census_free(&session->census);
	filter_free_fitted(&session->filter);
	row_source_free(session->rows);
	tail_call_answers_free(&session->tail_calls);
	frame_table_free(&session->frames);
	machine_free(session->machine);
	session->machine = NULL;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	vector_for_each(event, &session->made_events)
		free(*event);
	vector_free(&session->made_events);
	session_keep_only_binaries(session);
	binary_set_free(session->binaries);
	recording_free(session->recording);
	pack_reader_free(session->pack);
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

size_t session_recorded_event_count(const struct session *session)
{
	return session->options.waits.view == WAITS_UNASKED ? session->info->events.count : 0;
}

size_t session_event_count(const struct session *session)
{
	return session_recorded_event_count(session) + session->made_events.count;
}

const struct event *session_event(const struct session *session, size_t index)
{
	size_t recorded = session_recorded_event_count(session);

	return index < recorded ? session->info->events.items[index]
				: session->made_events.items[index - recorded];
}

void session_add_timing(const struct session *session, struct timing *total)
{
	const struct timing *own = &session->timing;
	const struct census *census = &session->census;

	for (size_t i = 0; i < PHASE_COUNT; i++)
		total->nanoseconds[i] += own->nanoseconds[i];
	total->end = MAX(total->end, own->end);
	total->peak_after_open = total->peak_after_open ?: own->peak_after_open;
	total->peak_after_pipeline = MAX(total->peak_after_pipeline, own->peak_after_pipeline);
	total->peak_after_naming = MAX(total->peak_after_naming, own->peak_after_naming);
	total->texts_made += own->texts_made;
	total->samples += census->samples;
	total->frames += census->frames;
	total->frames_made += session->frames.count;
	total->rules_made += census->unwinding.rules_made;
	total->copied_stacks += census->copied_stacks;
	total->general_walks += census->unwinding.general_walks;
}

void session_report_progress(const struct session *session, const char *activity, double share)
{
	if (session->options.progress)
		session->options.progress(session->options.progress_context, activity, share);
}
