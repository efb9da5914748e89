#include <elf.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/analysis.h"
#include "cli/annotate_options.h"
#include "cli/commands.h"
#include "export/format.h"

#define LIST_PREFIX "file://"

static const char *list_formats(struct buffer *text)
{
	for (const struct export_format *format = export_formats; format->name; format++)
		buffer_format(text, "%s%s", text->size ? ", " : "", format->name);
	return buffer_string(text);
}

static bool choose_format(const struct arguments *args, const struct export_format **format,
			  struct error *err)
{
	const char *name = arguments_value(args, "format", NULL);
	const char *path = arguments_value(args, "output", NULL);
	AUTO_BUFFER struct buffer names = { 0 };

	*format = name ? export_format_named(name) : path ? export_format_of_path(path) : NULL;
	if (*format)
		return true;
	if (name)
		return error_usage(err, "there is no format '%s'; choose one of %s", name,
				   list_formats(&names));
	return error_usage(err, "give --format (%s), or a name that shows it, such as -o flame.svg",
			   list_formats(&names));
}

static bool format_takes(const struct export_format *format, const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(format->options) && format->options[i]; i++) {
		if (string_equals(format->options[i], option))
			return true;
	}
	return false;
}

static bool check_options(const struct arguments *args, const struct export_format *format,
			  struct error *err)
{
	vector_for_each(given, &args->options) {
		const char *name = given->option->name;

		for (const struct export_format *other = export_formats; other->name; other++) {
			if (format_takes(other, name) && !format_takes(format, name))
				return error_usage(err,
						   "--%s is for formats such as %s, not for %s",
						   name, other->name, format->name);
		}
	}
	if (arguments_find(args, "baseline-symfs") && !arguments_find(args, "baseline"))
		return error_usage(err, "--baseline-symfs needs --baseline");
	return true;
}

static bool read_options(const struct arguments *args, const struct export_format *format,
			 struct export_job *job, struct error *err)
{
	const char *weight = arguments_value(
		args, "weight", format->traits & FORMAT_COUNTS_SAMPLES ? "samples" : "period");
	const char *input = input_path(args);

	*job = (struct export_job){
		.title = arguments_value(args, "title",
					 string_equals(input, "-") ? "standard input" : input),
		.detail = arguments_flag(args, "inline", true) ? NAME_INLINES : NAME_SYMBOL,
		.counts_samples = string_equals(weight, "samples"),
		.is_reversed = arguments_flag(args, "reverse", false),
		.marks_kinds = arguments_flag(args, "mark-kinds", false),
		.includes_source = arguments_flag(args, "source", true),
	};
	if (!job->counts_samples && !string_equals(weight, "period"))
		return error_usage(err, "--weight is period or samples, not '%s'", weight);
	return check_options(args, format, err);
}

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	if (string_starts_with(path, LIST_PREFIX))
		path += strlen(LIST_PREFIX);
	return (string_equals(path, "-") ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
	       file->st_dev == other.st_dev && file->st_ino == other.st_ino;
}

static bool is_named_input(const struct arguments *args, const struct stat *file)
{
	vector_for_each(given, &args->options) {
		const char *name = given->option->name;

		if (given->value && !string_equals(name, "output") &&
		    !string_equals(name, "title") && is_same_file(file, given->value))
			return true;
	}
	return is_same_file(file, input_path(args));
}

/* Which binaries a recording needs is not known until it has been read. */
static bool is_binary(const char *path)
{
	struct mapped_file file = { 0 };
	struct error ignored;
	bool is_elf = file_map(path, &file, &ignored) && file.bytes.size >= SELFMAG &&
		      memcmp(file.bytes.data, ELFMAG, SELFMAG) == 0;

	file_unmap(&file);
	return is_elf;
}

static bool is_in_recording(const struct arguments *args, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_FREE char *directory = path_directory(real ?: path);
	struct stat status;

	return string_starts_with(path_base_name(real ?: path), "data") &&
	       stat(directory, &status) == 0 &&
	       (is_same_file(&status, input_path(args)) ||
		is_same_file(&status, arguments_value(args, "baseline", "")));
}

static bool check_output(const struct arguments *args, const char *path, struct error *err)
{
	struct stat status;

	if (string_equals(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	if (is_named_input(args, &status) || is_in_recording(args, path))
		return error_usage(err, "%s is an input; choose another name for -o", path);
	if (is_binary(path))
		return error_usage(
			err, "%s is a binary, and may be an input; choose another name for -o",
			path);
	return true;
}

/* "cycles" stands for "cycles:P", and for "cpu_core/cycles/". */
static bool is_short_for(const char *wanted, const char *name)
{
	const char *slash = strchr(name, '/');

	if (string_starts_with(name, wanted) && strchr(":/", name[strlen(wanted)]))
		return true;
	return slash && is_short_for(wanted, slash + 1);
}

static const struct event *find_event(const struct recording_info *info, const char *name)
{
	const struct event *found = NULL;
	size_t count = 0;

	vector_for_each(event, &info->events) {
		if (string_equals((*event)->name, name))
			return *event;
		if (is_short_for(name, (*event)->name)) {
			found = *event;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

static bool require_event(struct export_source *source, const char *name, struct error *err)
{
	const struct recording_info *info = source->session->info;
	AUTO_BUFFER struct buffer names = { 0 };

	source->event = find_event(info, name);
	if (source->event)
		return true;
	vector_for_each(event, &info->events) {
		buffer_add_text(&names, names.size ? ", " : "");
		buffer_add_name(&names, (*event)->name);
	}
	return error_set(err, "%s has no one event called '%s'; give --event one of %s", info->path,
			 name, buffer_string(&names));
}

/* The first event that has samples. The user is told if there were others. */
static const struct event *default_event(const struct profile *profile)
{
	const struct session *session = profile->session;
	AUTO_FREE bool *has_samples = must_zalloc(session->info->events.count, sizeof(bool));
	AUTO_BUFFER struct buffer others = { 0 };
	const struct event *chosen = NULL;

	vector_for_each(tally, &profile->tallies)
		has_samples[tally->event] = true;
	vector_for_each(event, &session->info->events) {
		if (has_samples[(*event)->index] && chosen)
			buffer_format(&others, "%s%s", others.size ? ", " : "", (*event)->name);
		else if (has_samples[(*event)->index])
			chosen = *event;
	}
	if (chosen && others.size)
		notes_add(session->notes,
			  "this format holds one event, and %s was exported; --event chooses %s",
			  chosen->name, buffer_string(&others));
	return chosen ?: session->info->events.items[0];
}

static bool has_samples_of(const struct profile *profile, const struct event *event)
{
	vector_for_each(tally, &profile->tallies) {
		if (!event || tally->event == event->index)
			return true;
	}
	return false;
}

static void collect(struct export_source *source, const struct export_format *format,
		    enum name_detail detail)
{
	struct profile_options options = { .stacks = true,
					   .detail = detail,
					   .timeline = format->traits & FORMAT_NEEDS_TIMELINE };

	if (format->traits & FORMAT_STREAMS)
		return;
	source->profile = profile_collect(source->session, &options);
	if (!source->event && (format->traits & FORMAT_HOLDS_ONE_EVENT))
		source->event = default_event(source->profile);
	if (!has_samples_of(source->profile, source->event))
		notes_add(source->session->notes,
			  "%s has no samples to export; check the filters and --event",
			  source->session->info->path);
}

/* The baseline's event is the one of the same name, whatever its modifiers. */
static bool collect_baseline(struct export_job *job, const struct export_format *format,
			     struct error *err)
{
	const struct event *event = job->source.event;
	bool has_modifiers = event->attr.type != EVENT_TRACEPOINT;
	AUTO_FREE char *stem =
		must_strndup(event->name, strcspn(event->name, has_modifiers ? ":/" : ""));

	job->baseline.event = find_event(job->baseline.session->info, event->name);
	if (!job->baseline.event && !require_event(&job->baseline, stem, err))
		return error_set(err, "the baseline lacks the event %s: %s", event->name,
				 err->message);
	collect(&job->baseline, format, job->detail);
	return true;
}

static bool write_export(const struct arguments *args, const struct export_format *format,
			 struct export_job job, struct error *err)
{
	const char *path = arguments_value(args, "output", "-");
	const char *event = arguments_value(args, "event", NULL);
	bool compresses =
		(format->traits & FORMAT_IS_COMPRESSED) || export_path_is_compressed(path);
	struct sink sink;
	bool ok;

	if ((event && !require_event(&job.source, event, err)) ||
	    !sink_open(&sink, path, compresses, job.source.session->options.threads, err))
		return false;
	job.sink = &sink;
	collect(&job.source, format, job.detail);
	ok = !job.baseline.session || collect_baseline(&job, format, err);
	if (ok) {
		format->write(&job);
		ok = sink_finish(&sink, err);
	} else {
		sink_abandon(&sink);
	}
	profile_free(job.source.profile);
	profile_free(job.baseline.profile);
	return ok;
}

bool run_export(const struct arguments *args, struct notes *notes, struct error *err)
{
	const char *baseline_path = arguments_value(args, "baseline", NULL);
	struct analysis analysis, baseline = { 0 };
	const struct export_format *format;
	struct export_job job;
	bool ok;

	if (!choose_format(args, &format, err) || !read_options(args, format, &job, err) ||
	    !check_output(args, arguments_value(args, "output", "-"), err))
		return false;
	ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
	     annotate_read_tools(args, analysis.session, &job.annotation, err);
	if (ok && baseline_path)
		ok = analysis_open(&baseline, args, baseline_path,
				   arguments_value(args, "baseline-symfs", NULL), notes, err);
	job.source.session = analysis.session;
	job.baseline.session = baseline.session;
	ok = ok && write_export(args, format, job, err);
	if (baseline.args)
		ok = analysis_close(&baseline, ok, err);
	return analysis_close(&analysis, ok, err);
}
