#include "text/script/script.h"

#include "cli/analysis.h"
#include "cli/commands.h"

#define NO_TIMES "no times were recorded; use `perf record -T`"

static unsigned shown_record_kinds(const struct arguments *args)
{
	unsigned kinds = 0;

	if (arguments_flag(args, "show-task-events", false))
		kinds |= 1U << RECORD_COMM | 1U << RECORD_FORK | 1U << RECORD_EXIT;
	if (arguments_flag(args, "show-mmap-events", false))
		kinds |= 1U << RECORD_MMAP;
	if (arguments_flag(args, "show-switch-events", false))
		kinds |= 1U << RECORD_SWITCH;
	if (arguments_flag(args, "show-lost-events", false))
		kinds |= 1U << RECORD_LOST;
	return kinds;
}

static bool read_options(const struct arguments *args, struct script_options *options,
			 struct error *err)
{
	bool from_first = arguments_flag(args, "reltime", false);
	bool from_previous = arguments_flag(args, "deltatime", false);
	size_t position = 0;

	*options = (struct script_options){
		.record_kinds = shown_record_kinds(args),
		.time_origin = from_first      ? TIME_FROM_FIRST_LINE
			       : from_previous ? TIME_FROM_PREVIOUS_LINE
					       : TIME_ABSOLUTE,
		.nanoseconds = arguments_flag(args, "ns", false),
		.hides_stacks = arguments_flag(args, "hide-call-graph", false),
		.inlines = arguments_flag(args, "inline", true),
		.full_source_path = arguments_flag(args, "full-source-path", false),
	};
	if (from_first && from_previous)
		return error_usage(err, "choose one of --reltime and --deltatime");
	for (const char *list; (list = arguments_next_value(args, "fields", &position));) {
		if (!script_fields_parse(&options->fields, list, err))
			return false;
	}
	return true;
}

/* After all records have been read. */
static void note_idle_flags(const struct analysis *analysis, const struct session *session,
			    const struct script_options *options)
{
	const struct recording_info *info = session->info;
	const uint64_t *counts = recording_counts(session->recording)->by_type;
	bool lacks_address = true;

	vector_for_each(event, &info->events)
		lacks_address &= script_fields_lack_address(&options->fields, *event);
	if (lacks_address)
		notes_add(
			analysis->notes,
			"-F shows sym, symoff, dso, dsoff and srcline only with ip; add that field");
	if (!counts[TYPE_SWITCH] && !counts[TYPE_SWITCH_CPU_WIDE])
		analysis_note_idle(analysis, "show-switch-events",
				   "none were recorded; use `perf record --switch-events`");
	if (!events_record(info, SAMPLE_TIME)) {
		analysis_note_idle(analysis, "reltime", NO_TIMES);
		analysis_note_idle(analysis, "deltatime", NO_TIMES);
	}
}

static bool print(const struct analysis *analysis, struct session *session, const void *context,
		  struct output *out, struct error *err)
{
	const struct script_options *options = context;

	if (!script_fields_check(&options->fields, session->info, err))
		return false;
	analysis_print_header(analysis, session, &out->text);
	if (!arguments_flag(analysis->args, "header-only", false)) {
		script_print(session, options, out);
		note_idle_flags(analysis, session, options);
	}
	return true;
}

bool run_script(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct script_options options;
	struct analysis analysis;
	bool ok;

	if (!read_options(args, &options, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     analysis_print_each(&analysis, print, &options, err);
	return analysis_close(&analysis, ok, err);
}
