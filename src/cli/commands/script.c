#include "text/script/script.h"

#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/commands/script_python.h"
#include "text/report/records.h"

#define NO_TIMES "no times were recorded; use `perf record -T`"

static unsigned shown_record_kinds(const struct arguments *args)
{
	static const struct {
		const char *option;
		unsigned kinds;
	} shown[] = {
		{ "show-task-events", 1U << RECORD_COMM | 1U << RECORD_FORK | 1U << RECORD_EXIT },
		{ "show-mmap-events", 1U << RECORD_MMAP },
		{ "show-switch-events", 1U << RECORD_SWITCH },
		{ "show-lost-events", 1U << RECORD_LOST },
		{ "show-namespace-events", 1U << RECORD_NAMESPACES },
		{ "show-cgroup-events", 1U << RECORD_CGROUP },
		{ "show-bpf-events", 1U << RECORD_BPF | 1U << RECORD_KSYMBOL },
		{ "show-text-poke-events", 1U << RECORD_TEXT_POKE | 1U << RECORD_KSYMBOL },
		{ "show-round-events", 1U << RECORD_ROUND },
	};
	unsigned kinds = 0;

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++)
		kinds |= arguments_flag(args, shown[i].option, false) ? shown[i].kinds : 0;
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
		.kernel_path = arguments_flag(args, "show-kernel-path", false),
		.narrow_columns = arguments_flag(args, "Latency", false),
		.dumps = arguments_flag(args, "dump-raw-trace", false) ||
			 arguments_flag(args, "dump-unsorted-raw-trace", false),
		.hides_samples = arguments_flag(args, "debug-mode", false),
		.checks_order = arguments_flag(args, "debug-mode", false),
		.file_for_each_event = arguments_flag(args, "per-event-dump", false),
	};
	if (from_first && from_previous)
		return error_usage(err, "choose one of --reltime and --deltatime");
	for (const char *list; (list = arguments_next_value(args, "fields", &position));) {
		if (!script_fields_parse(&options->fields, list, err))
			return false;
	}
	return arguments_number(args, "max-blocks", 0, UINT32_MAX, &options->most_blocks, err);
}

static bool shows_execution(const struct script_options *options, const struct recording_info *info)
{
	vector_for_each(event, &info->events) {
		if (script_fields_of(&options->fields, *event, false) & EXECUTION_FIELDS)
			return true;
	}
	return false;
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
	if (!shows_execution(options, info))
		analysis_note_idle(analysis, "max-blocks", "add -F +brstackinsn");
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

static bool check_unpacked(const struct session *session, const struct script_options *options,
			   struct error *err)
{
	return !session->info->is_packed ||
	       !(options->dumps || options->record_kinds >> RECORD_ROUND & 1) ||
	       error_set(
		       err, ERROR_NO_DATA,
		       "%s is a pack, which does not keep the records as they were; read the recording that it was made from",
		       session->info->path);
}

static bool print(const struct analysis *analysis, struct session *session, const void *context,
		  struct output *out, struct error *err)
{
	const struct script_options *options = context;

	if (!script_fields_check(&options->fields, session->info, err) ||
	    !check_unpacked(session, options, err))
		return false;
	analysis_print_header(analysis, session, &out->text);
	if (arguments_flag(analysis->args, "header-only", false))
		return true;
	if (!script_print(session, options, out, err))
		return false;
	note_idle_flags(analysis, session, options);
	return true;
}

bool run_script(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct script_options options;
	struct analysis analysis;
	bool ok;

	if (script_wants_python(args))
		return run_script_python(args, notes, err);
	if (!read_options(args, &options, err))
		return false;
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     analysis_print_each(&analysis, print, &options, err);
	return analysis_close(&analysis, ok, err);
}

static bool dump(const struct analysis *analysis, struct session *session, const void *context,
		 struct output *out, struct error *err)
{
	if (!check_unpacked(session, context, err))
		return false;
	if (!analysis_print_header(analysis, session, &out->text))
		analysis_print_name(analysis, session, &out->text);
	if (!script_print(session, context, out, err))
		return false;
	report_print_stats(&out->text, session, false);
	return true;
}

bool run_dump(const struct arguments *args, const char *input, struct notes *notes,
	      struct error *err)
{
	struct script_options options = { .dumps = true, .hides_samples = true };
	struct analysis analysis;
	bool ok = analysis_open(&analysis, args, &(struct analysis_input){ .name = input }, notes,
				err) &&
		  analysis_print_each(&analysis, dump, &options, err);

	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}
