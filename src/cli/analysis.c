#include "cli/analysis.h"

#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "model/summary.h"
#include "text/timing.h"

const char *input_path(const struct arguments *args)
{
	struct stat status;
	bool is_piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);

	return arguments_value(args, "input",
			       is_piped && access("perf.data", F_OK) != 0 ? "-" : "perf.data");
}

char *cache_directory(const struct arguments *args)
{
	const char *given = arguments_value(args, "buildid-dir", getenv("PERF_BUILDID_DIR"));
	const char *home = getenv("HOME");

	if (given)
		return must_strdup(given);
	return home ? must_format("%s/.debug", home) : NULL;
}

/* A mistyped path would otherwise show only as missing names. */
static bool check_readable(const char *option, const char *path, struct error *err)
{
	return !path || access(path, R_OK) == 0 ||
	       error_set(err, "cannot open --%s %s: %m", option, path);
}

static bool read_lookup_options(struct analysis *analysis, const char *symfs,
				struct lookup_options *lookup, struct error *err)
{
	const struct arguments *args = analysis->args;
	size_t position = 0;

	for (const char *vdso; (vdso = arguments_next_value(args, "vdso", &position));) {
		if (!check_readable("vdso", vdso, err))
			return false;
		vector_push(&analysis->vdsos, vdso);
	}
	analysis->cache = cache_directory(args);
	*lookup = (struct lookup_options){
		.symfs = symfs ? symfs : arguments_value(args, "symfs", NULL),
		.cache = analysis->cache,
		.kallsyms = arguments_value(args, "kallsyms", NULL),
		.addr2line = arguments_value(args, "addr2line", NULL),
		.vdsos = analysis->vdsos.items,
		.vdso_count = analysis->vdsos.count,
		.demangling = !arguments_flag(args, "demangle", true)  ? DEMANGLE_NEVER
			      : arguments_flag(args, "verbose", false) ? DEMANGLE_FULL
								       : DEMANGLE_SHORT,
	};
	return outside_tool_exists(lookup->addr2line, err) &&
	       check_readable("symfs", lookup->symfs, err) &&
	       check_readable("kallsyms", lookup->kallsyms, err);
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
		.progress_context = &analysis->progress,
	};
	if (progress_start(&analysis->progress, analysis->args->command->bit == FOR_SCRIPT))
		options->progress = progress_update;
	return read_lookup_options(analysis, symfs, &options->lookup, err);
}

static bool check_recorded(const struct recording_info *info, const char *option,
			   enum sample_field field, const char *remedy, struct error *err)
{
	vector_for_each(event, &info->events) {
		if ((*event)->attr.sample_type & field)
			return true;
	}
	return error_set(err,
			 "%s does not record what --%s selects by; record with `perf record %s`",
			 info->path, option, remedy);
}

static bool add_filter(struct session *session, const char *name, const char *value,
		       struct error *err)
{
	struct filter *filter = &session->filter;

	if (string_equals(name, "comms"))
		return filter_add_names(&filter->comms, value, err);
	if (string_equals(name, "dsos"))
		return filter_add_names(&filter->binaries, value, err);
	if (string_equals(name, "symbols"))
		return filter_add_names(&filter->symbols, value, err);
	if (string_equals(name, "pid"))
		return filter_add_numbers(&filter->pids, name, value, err);
	if (string_equals(name, "tid"))
		return filter_add_numbers(&filter->tids, name, value, err);
	if (string_equals(name, "cpu"))
		return filter_add_numbers(&filter->cpus, name, value, err) &&
		       check_recorded(session->info, name, SAMPLE_CPU, "--sample-cpu", err);
	if (string_equals(name, "time"))
		return filter_add_times(filter, value, session->info, err) &&
		       check_recorded(session->info, name, SAMPLE_TIME, "-T", err);
	return true;
}

bool analysis_open(struct analysis *analysis, const struct arguments *args, const char *path,
		   const char *symfs, struct notes *notes, struct error *err)
{
	struct session_options options;

	*analysis = (struct analysis){ .args = args };
	if (!read_session_options(analysis, symfs, &options, err) ||
	    !session_open(path ? path : input_path(args), &options, notes, &analysis->session, err))
		return false;
	vector_for_each(given, &args->options) {
		if (given->value &&
		    !add_filter(analysis->session, given->option->name, given->value, err))
			return false;
	}
	return true;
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
	session_free(session);
	vector_free(&analysis->vdsos);
	free(analysis->cache);
	return ok;
}
