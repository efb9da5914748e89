#include "cli/analysis.h"

#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "cli/options/wait_options.h"
#include "present/summary.h"
#include "text/header.h"
#include "text/timing.h"

const char *const filter_option_names[] = { "comms",	   "pid",	  "tid",   "cpu",
					    "dsos",	   "symbols",	  "time",  "exclude-comms",
					    "exclude-pid", "exclude-tid", "focus", "ignore",
					    "drop-frames", NULL };

const char *input_path(const struct arguments *args)
{
	struct stat status;
	bool is_piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);

	return arguments_value(args, "input",
			       is_piped && access("perf.data", F_OK) != 0 ? "-" : "perf.data");
}

static bool read_session_options(struct analysis *analysis, const char *symfs,
				 struct session_options *options, struct error *err)
{
	uint64_t threads = parallel_default_threads(), depth = MAX_STACK_DEPTH;

	if (!arguments_number(analysis->args, "jobs", 1, PARALLEL_MAX_THREADS, &threads, err) ||
	    !arguments_number(analysis->args, "max-stack", 0, INT32_MAX, &depth, err))
		return false;
	*options = (struct session_options){
		.threads = (unsigned)threads,
		.max_depth = MIN(depth, MAX_STACK_DEPTH),
		.stitches = arguments_flag(analysis->args, "stitch", false),
		.merges_threads = arguments_flag(analysis->args, "merge-threads", false),
		.progress_context = &analysis->progress,
	};
	if (progress_start(&analysis->progress, analysis->args->command->bit == FOR_SCRIPT))
		options->progress = progress_update;
	return wait_options_read(analysis->args, &options->waits, err) &&
	       lookup_read_options(&analysis->lookup, analysis->args, symfs, &options->lookup, err);
}

bool events_record(const struct recording_info *info, enum sample_field field)
{
	vector_for_each(event, &info->events) {
		if ((*event)->attr.sample_type & field)
			return true;
	}
	return false;
}

static bool check_recorded(const struct recording_info *info, const char *option,
			   enum sample_field field, const char *remedy, struct error *err)
{
	return events_record(info, field) ||
	       error_set(err, ERROR_NO_DATA,
			 "%s does not record what --%s selects by; record with `perf record %s`",
			 info->path, option, remedy);
}

/* As from --pid "$(pidof gone)", which must not select everything. */
static bool check_not_empty(const struct arguments *args, struct error *err)
{
	for (const char *const *name = filter_option_names; *name; name++) {
		size_t position = 0;

		for (const char *value; (value = arguments_next_value(args, *name, &position));) {
			if (!value[strspn(value, " ")])
				return error_usage(err, "--%s is empty; say what to select", *name);
		}
	}
	return true;
}

static bool add_filter(struct session *session, const char *name, const char *value,
		       struct error *err)
{
	struct filter *filter = &session->filter;

	if (string_equals(name, "comms"))
		return filter_add_names(&filter->comms, value, err);
	if (string_equals(name, "dsos"))
		return filter_add_names(&filter->binaries, value, err);
	if (string_equals(name, "symbols") &&
	    (string_starts_with(value, "0x") || strstr(value, ",0x")))
		return error_usage(err,
				   "--symbols takes names; perf's addresses are not supported");
	if (string_equals(name, "symbols"))
		return filter_add_names(&filter->symbols, value, err);
	if (string_equals(name, "pid"))
		return filter_add_numbers(&filter->pids, name, value, err);
	if (string_equals(name, "tid"))
		return filter_add_numbers(&filter->tids, name, value, err);
	if (string_equals(name, "exclude-comms"))
		return filter_add_names(&filter->excluded_comms, value, err);
	if (string_equals(name, "exclude-pid"))
		return filter_add_numbers(&filter->excluded_pids, name, value, err);
	if (string_equals(name, "exclude-tid"))
		return filter_add_numbers(&filter->excluded_tids, name, value, err);
	if (string_equals(name, "focus"))
		return patterns_add(&filter->focus, name, value, err);
	if (string_equals(name, "ignore"))
		return patterns_add(&filter->ignored, name, value, err);
	if (string_equals(name, "drop-frames"))
		return patterns_add(&filter->dropped, name, value, err);
	if (string_equals(name, "cpu"))
		return filter_add_numbers(&filter->cpus, name, value, err) &&
		       check_recorded(session->info, name, SAMPLE_CPU, "--sample-cpu", err);
	if (string_equals(name, "time"))
		return filter_add_times(filter, value, session->info, err) &&
		       check_recorded(session->info, name, SAMPLE_TIME, "-T", err);
	return true;
}

static bool open_session(struct analysis *analysis, const char *path,
			 struct session_options *options, struct notes *notes, struct error *err)
{
	struct recording_place place = { .name = path };
	struct pack_members members;

	if (!given_input_open(&analysis->input, path, notes, err))
		return false;
	lookup_add_archive(&options->lookup, &analysis->input);
	place.path = analysis->input.recording;
	if (is_pack(path)) {
		if (!pack_list_members(path, notes, &members, err))
			return false;
		place.pack_offset = members.all.items[0].offset;
		pack_members_free(&members);
	}
	return session_open(&place, options, notes, &analysis->session, err);
}

bool analysis_open(struct analysis *analysis, const struct arguments *args, const char *path,
		   const char *symfs, struct notes *notes, struct error *err)
{
	struct session_options options;

	*analysis = (struct analysis){ .args = args };
	if (!check_not_empty(args, err) || !read_session_options(analysis, symfs, &options, err) ||
	    !open_session(analysis, path ? path : input_path(args), &options, notes, err))
		return false;
	analysis->session->filter.hides_inlined = !arguments_flag(args, "inline", true);
	vector_for_each(given, &args->options) {
		if (given->value &&
		    !add_filter(analysis->session, given->option->name, given->value, err))
			return false;
	}
	return true;
}

void analysis_collect(struct analysis *analysis, const struct profile_options *options)
{
	analysis->profile = profile_collect(analysis->session, options);
	found_binaries_add(&analysis->binaries, analysis->profile, analysis->session);
}

void analysis_note_idle(const struct analysis *analysis, const char *option, const char *reason)
{
	const struct given_option *given = arguments_find(analysis->args, option);

	if (given && !given->is_negated && !given->is_default)
		notes_add(analysis->session->notes, "--%s has no effect: %s", option, reason);
}

bool analysis_print_header(const struct analysis *analysis, struct buffer *text)
{
	bool is_all = arguments_flag(analysis->args, "header-only", false);

	if (is_all || arguments_flag(analysis->args, "header", false))
		header_print(text, analysis->session->recording,
			     arguments_flag(analysis->args, "show-info", false));
	else
		analysis_note_idle(analysis, "show-info", "it adds to --header and --header-only");
	return !is_all;
}

static void print_timing(const struct session *session)
{
	AUTO_BUFFER struct buffer text = { 0 };

	timing_print(&text, session);
	fputs(buffer_string(&text), stderr);
}

bool analysis_close(struct analysis *analysis, bool ok, struct error *err)
{
	struct session *session = analysis->session;

	if (session && ok)
		ok = outside_tool_check(&session->binaries->outside_tool, err);
	if (session)
		notes_sort(session->notes);
	if (session && arguments_flag(analysis->args, "timing", false))
		print_timing(session);
	if (session && ok && !analysis->omits_summary)
		summary_add_notes(session, arguments_flag(analysis->args, "verbose", false),
				  session->notes);
	found_binaries_free(&analysis->binaries);
	profile_free(analysis->profile);
	session_free(session);
	lookup_free(&analysis->lookup);
	given_input_close(&analysis->input);
	return ok;
}
