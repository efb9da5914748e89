#include "cli/commands/script_python.h"

#include <strings.h>
#include <unistd.h>

#include "base/text_file.h"
#include "cli/analysis.h"
#include "cli/fatal.h"
#include "scripting/handlers.h"
#include "scripting/skeleton.h"

#define SKELETON_PATH "perf-script.py"
#define PERF_FOLDER_VARIABLE "PERF_EXEC_PATH"

/* What lasts from one recording to the next. */
struct python_run {
	VECTOR(const char *) argv;
	struct handler_options options;
	struct python_process *interpreter;
	bool is_stopped;
};

bool script_wants_python(const struct arguments *args)
{
	return arguments_value(args, "script", NULL) || arguments_value(args, "gen-script", NULL) ||
	       args->operands.count;
}

/* Scripts find their modules, and each other, under this folder. They expect it to be named. */
static const char *name_perf_folder(void)
{
	const char *usual = "/usr/libexec/perf-core", *debians = "/usr/lib/perf-core";

	setenv(PERF_FOLDER_VARIABLE, access(debians, F_OK) == 0 ? debians : usual, false);
	return getenv(PERF_FOLDER_VARIABLE);
}

/* perf starts one of its own by a line of shell, which says whose the options are. */
static bool is_started_with_all_words(const char *name)
{
	AUTO_FREE char *path =
		must_format("%s/scripts/python/bin/%s-report", name_perf_folder(), name);
	struct text_file starter;
	struct error ignored;
	bool takes_all;

	if (!text_file_read(path, &starter, &ignored))
		return false;
	takes_all = strstr(buffer_string(&starter.content), "-- \"$@\"");
	text_file_free(&starter);
	return takes_all;
}

bool script_takes_the_rest(const struct arguments *args)
{
	return arguments_find(args, "script") ||
	       (args->operands.count == 2 && string_equals(args->operands.items[0], "report") &&
		is_started_with_all_words(args->operands.items[1]));
}

static bool is_python(const char *language, size_t length)
{
	return length == strlen("python") ? strncasecmp(language, "python", length) == 0
					  : length == 2 && strncasecmp(language, "py", length) == 0;
}

/* name is [LANGUAGE:]FILE, or the name of one of perf's own. The caller frees *path. */
static bool find_script(const char *name, bool is_perfs, char **path, struct error *err)
{
	const char *folder = name_perf_folder(), *colon = strchr(name, ':');

	if (colon && is_python(name, (size_t)(colon - name)))
		name = colon + 1;
	else if (string_ends_with(name, ".pl") || strncasecmp(name, "perl:", strlen("perl:")) == 0)
		return error_usage(err, "Perl scripts are not supported, only those in Python");
	if (!is_perfs && (strchr(name, '/') || access(name, F_OK) == 0))
		*path = must_strdup(name);
	else
		*path = must_format("%s/scripts/python/%s%s", folder, name,
				    string_ends_with(name, ".py") ? "" : ".py");
	if (access(*path, R_OK) == 0)
		return true;
	error_describe_errno(err, "cannot read the script %s: %m", name);
	return error_advise(err, "name a file, or one of perf's scripts in %s/scripts/python",
			    folder);
}

static bool run_handlers(const struct analysis *analysis, struct session *session,
			 const void *context, struct output *out, struct error *err)
{
	struct python_run *run = *(struct python_run *const *)context;

	if (run->is_stopped)
		return true;
	/* The script writes to the same output, so the header goes out before it starts. */
	analysis_print_header(analysis, session, &out->text);
	output_write(out, NULL, 0);
	if (arguments_flag(analysis->args, "header-only", false))
		return true;
	if (!run->interpreter) {
		if (!interpreter_start(run->argv.items, &run->interpreter, err))
			return false;
		fatal_defer_interrupt();
	}
	run->is_stopped = !handlers_run(run->interpreter, session, &run->options);
	return true;
}

static void note_text_options(const struct analysis *analysis)
{
	static const char *const names[] = { "fields",		"ns",
					     "reltime",		"deltatime",
					     "Latency",		"debug-mode",
					     "per-event-dump",	"dump-raw-trace",
					     "full-source-path" };
	const char *reason = "the script decides what is printed";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		analysis_note_idle(analysis, names[i], reason);
	vector_for_each(given, &analysis->args->options) {
		if (string_starts_with(given->option->name, "show-") &&
		    string_ends_with(given->option->name, "-events") &&
		    !option_is(given->option, "show-on-off-events"))
			analysis_note_idle(analysis, given->option->name, reason);
	}
}

static bool run_file(const struct arguments *args, const char *path, size_t first_argument,
		     struct notes *notes, struct error *err)
{
	struct python_run run = { .options = { path, arguments_flag(args, "inline", true),
					       arguments_flag(args, "hide-call-graph", false),
					       fatal_was_interrupted } };
	struct analysis analysis;
	struct error later;
	bool ok;

	vector_push(&run.argv, path);
	for (size_t i = first_argument; i < args->operands.count; i++)
		vector_push(&run.argv, args->operands.items[i]);
	vector_push(&run.argv, NULL);
	ok = analysis_open(&analysis, args, NULL, notes, err) &&
	     analysis_print_each(&analysis, run_handlers, &(struct python_run *){ &run }, err);
	if (run.interpreter)
		ok = interpreter_finish(run.interpreter, ok, ok ? err : &later) && ok;
	if (ok)
		note_text_options(&analysis);
	analysis.omits_summary = run.is_stopped;
	vector_free(&run.argv);
	return analysis_close(&analysis, ok, err);
}

static bool write_skeleton(const struct arguments *args, const char *language, struct notes *notes,
			   struct error *err)
{
	bool is_path = string_ends_with(language, ".py");
	const char *path = is_path ? language : SKELETON_PATH;
	struct analysis analysis;
	struct output out;
	bool ok;

	if (!is_path && !is_python(language, strlen(language)))
		return error_usage(err, "--gen-script writes only python, not '%s'", language);
	ok = analysis_open(&analysis, args, NULL, notes, err) && output_open(&out, path, err);
	if (ok) {
		skeleton_write(analysis.reader.first.session, &out.text);
		ok = output_finish(&out, err);
	}
	if (ok)
		notes_add(notes, "wrote %s; run it with `reperf script -s %s`", path, path);
	analysis.omits_summary = true;
	return analysis_close(&analysis, ok, err);
}

static bool list_languages(struct error *err)
{
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	buffer_add_text(
		&out.text,
		"\nScripting language extensions (used in reperf script -s [spec:]script.[spec]):\n\n");
	buffer_format(&out.text, "  %-42s [Python]\n  %-42s [Python]\n\n", "Python", "py");
	return output_finish(&out, err);
}

bool run_script_python(const struct arguments *args, struct notes *notes, struct error *err)
{
	const char *name = arguments_value(args, "script", NULL);
	const char *language = arguments_value(args, "gen-script", NULL);
	bool is_report = !name && args->operands.count > 1 &&
			 string_equals(args->operands.items[0], "report");
	bool is_operand =
		!name && args->operands.count && string_ends_with(args->operands.items[0], ".py");
	AUTO_FREE char *path = NULL;

	if (name && string_equals(name, "lang"))
		return list_languages(err);
	name = is_operand ? args->operands.items[0] : name;
	if (language && (name || is_report))
		return error_usage(err, "choose one of --script and --gen-script");
	if (!name && !is_report && args->operands.count)
		return error_usage(err,
				   "unexpected argument '%s'; a recording is named with -i FILE, "
				   "and a script with -s FILE",
				   args->operands.items[0]);
	if (language)
		return write_skeleton(args, language, notes, err);
	return find_script(name ?: args->operands.items[1], is_report, &path, err) &&
	       run_file(args, path, is_report ? 2 : is_operand, notes, err);
}
