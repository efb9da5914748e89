#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/export_guard.h"
#include "cli/options/annotate_options.h"
#include "export/event_choice.h"
#include "export/format.h"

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
			if (!given->is_default && format_takes(other, name) &&
			    !format_takes(format, name))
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

static bool has_samples_of(const struct profile *profile, const struct profile_event *event)
{
	vector_for_each(tally, &profile->tallies) {
		if (!event || tally->event == event->id)
			return true;
	}
	return false;
}

static void collect(struct analysis *analysis, struct export_source *source,
		    const struct export_format *format, enum name_detail detail)
{
	struct profile_options options = { .stacks = true,
					   .detail = detail,
					   .checks_callers = format->traits & FORMAT_IS_REPORT,
					   .timeline = format->traits & FORMAT_NEEDS_TIMELINE };

	if (format->traits & FORMAT_STREAMS)
		analysis->profile = profile_describe(analysis->session);
	else
		analysis_collect(analysis, &options);
	*source = (struct export_source){ .session = analysis->session,
					  .profile = analysis->profile,
					  .binaries = &analysis->binaries };
}

static bool choose_events(const struct arguments *args, const struct export_format *format,
			  struct export_job *job, struct error *err)
{
	const char *name = arguments_value(args, "event", NULL);
	struct export_source *source = &job->source, *baseline = &job->baseline;

	if (name && !event_find(source->profile, name, &source->event, err))
		return false;
	if (!name && (format->traits & FORMAT_HOLDS_ONE_EVENT))
		source->event = event_choose(source->profile, job->notes);
	if (!(format->traits & FORMAT_STREAMS) && !has_samples_of(source->profile, source->event))
		export_note_emptiness(source->profile->name, job->notes);
	if (!baseline->profile)
		return true;
	if (!event_find_twin(source->event, source->profile, baseline->profile, &baseline->event,
			     err))
		return false;
	if (!has_samples_of(baseline->profile, baseline->event))
		export_note_emptiness(baseline->profile->name, job->notes);
	return true;
}

static bool write_export(struct analysis *analysis, struct analysis *baseline,
			 const struct export_format *format, struct export_job job,
			 struct error *err)
{
	const struct arguments *args = analysis->args;
	const char *path = arguments_value(args, "output", "-");
	struct verdict verdict = { 0 };
	bool compresses =
		(format->traits & FORMAT_IS_COMPRESSED) || export_path_is_compressed(path);
	struct sink sink;
	bool ok;

	if (!sink_open(&sink, path, compresses, analysis->session->options.threads, err))
		return false;
	job.sink = &sink;
	collect(analysis, &job.source, format, job.detail);
	if (baseline->args)
		collect(baseline, &job.baseline, format, job.detail);
	if (format->traits & FORMAT_IS_REPORT)
		verdict = verdict_make(analysis->session, analysis->profile);
	job.source.verdict = &verdict;
	ok = choose_events(args, format, &job, err);
	if (ok && format_takes(format, "source"))
		ok = export_guard_sources(&job, path, err);
	if (ok) {
		format->write(&job);
		ok = sink_finish(&sink, err);
	} else {
		sink_abandon(&sink);
	}
	verdict_free(&verdict);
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
	    !export_guard_inputs(args, input_path(args), arguments_value(args, "output", "-"), err))
		return false;
	ok = analysis_open(&analysis, args, NULL, NULL, notes, err) &&
	     annotate_read_tools(args, analysis.session, &job.annotation, err);
	if (ok && baseline_path)
		ok = analysis_open(&baseline, args, baseline_path,
				   arguments_value(args, "baseline-symfs", NULL), notes, err);
	job.annotation.hides_inlined = job.detail != NAME_INLINES;
	job.notes = notes;
	ok = ok && write_export(&analysis, &baseline, format, job, err);
	if (baseline.args)
		ok = analysis_close(&baseline, ok, err);
	return analysis_close(&analysis, ok, err);
}
