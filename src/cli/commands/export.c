#include <unistd.h>

#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/export_guard.h"
#include "cli/options/annotate_options.h"
#include "cli/options/wait_options.h"
#include "export/event_choice.h"
#include "export/format.h"
#include "present/change_words.h"

static const char *const baseline_options[] = { "baseline-symfs", "relative", "one-run" };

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
		option_check_name(format->options[i]);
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
	for (size_t i = 0; i < ARRAY_SIZE(baseline_options); i++) {
		if (arguments_find(args, baseline_options[i]) && !arguments_find(args, "baseline"))
			return error_usage(err, "--%s needs --baseline", baseline_options[i]);
	}
	return true;
}

static bool read_options(const struct arguments *args, const struct export_format *format,
			 struct export_job *job, struct error *err)
{
	const char *weight = arguments_value(
		args, "weight",
		(format->traits & FORMAT_COUNTS_SAMPLES) && !waits_are_asked(args) ? "samples"
										   : "period");
	const char *input = input_path(args);

	*job = (struct export_job){
		.title = arguments_value(args, "title",
					 string_equals(input, "-") ? "standard input" : input),
		.detail = arguments_flag(args, "inline", true) ? NAME_INLINES : NAME_SYMBOL,
		.counts_samples = string_equals(weight, "samples"),
		.is_reversed = arguments_flag(args, "reverse", false),
		.merges_rare_threads = arguments_flag(args, "merge-rare-threads", true),
		.marks_kinds = arguments_flag(args, "mark-kinds", false),
		.shows_switches = arguments_flag(args, "show-switch-events", false),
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

static bool collect(struct analysis *analysis, const struct export_format *format,
		    enum name_detail detail, struct export_source *source, struct error *err)
{
	struct gathered *gathered = &analysis->gathered;
	struct gather_plan plan = {
		.profile = { .stacks = true,
			     .detail = detail,
			     .offers_waits = format->traits & FORMAT_IS_REPORT,
			     .timeline = format->traits & FORMAT_NEEDS_TIMELINE },
		.keeps_binaries = format->traits & FORMAT_IS_REPORT,
		.wants_verdict = format->traits & FORMAT_IS_REPORT,
		.numbers_runs = arguments_find(analysis->args, "baseline") &&
				!arguments_flag(analysis->args, "one-run", false),
	};

	if (plan.profile.offers_waits || waits_are_asked(analysis->args))
		profile_options_add(&plan.profile, dimension_state);
	if ((format->traits & FORMAT_IS_REPORT) && analysis->list.inputs.count > 1)
		profile_options_add(&plan.profile, dimension_recording);
	if (!analysis_gather(analysis, &plan, err))
		return false;
	*source = (struct export_source){ .profile = gathered->profile,
					  .binaries = &gathered->binaries,
					  .verdict = &gathered->verdict };
	return true;
}

static bool choose_events(const struct arguments *args, const struct export_format *format,
			  struct export_job *job, struct error *err)
{
	const char *name = arguments_value(args, "event", NULL);
	struct export_source *source = &job->source;

	if (name && !event_find(source->profile, name, &source->event, err))
		return false;
	if (!name &&
	    ((format->traits & FORMAT_HOLDS_ONE_EVENT) || arguments_find(args, "baseline")))
		source->event =
			event_choose(source->profile, "this format holds", "exported", job->notes);
	if (!has_samples_of(source->profile, source->event))
		export_note_emptiness(source->profile->name, job->notes);
	return true;
}

static bool write_against_baseline(struct analysis *analysis, const struct export_format *format,
				   struct export_job job, struct error *err)
{
	const struct export_source *source = &job.source;
	struct gather_plan plan = { .profile = { .stacks = true, .detail = job.detail },
				    .numbers_runs =
					    !arguments_flag(analysis->args, "one-run", false) };
	const struct profile_event *twin;
	struct alignment *alignment;
	struct baseline baseline;

	if (!source->event)
		BUG("no event was chosen to hold against the baseline");
	if (!analysis_gather(analysis, &plan, err) ||
	    !event_find_twin(source->event, source->profile, analysis->gathered.profile, &twin,
			     err))
		return false;
	if (!has_samples_of(analysis->gathered.profile, twin))
		export_note_emptiness(analysis->gathered.profile->name, job.notes);
	alignment = alignment_make(
		(struct compared_input[]){ { analysis->gathered.profile, twin->id, 1 },
					   { source->profile, source->event->id, 1 } },
		&(struct alignment_options){ .counts_samples = job.counts_samples });
	alignment_note_mismatch(alignment, job.notes);
	baseline_make(
		alignment,
		arguments_flag(analysis->args, "relative", !alignment_suits_weights(alignment)),
		&baseline);
	job.baseline = &baseline;
	format->write(&job);
	baseline_free(&baseline);
	alignment_free(alignment);
	return true;
}

static bool write_profile(struct analysis *analysis, struct analysis *baseline,
			  const struct export_format *format, struct export_job *job,
			  struct error *err)
{
	const char *path = arguments_value(analysis->args, "output", "-");

	if (!collect(analysis, format, job->detail, &job->source, err) ||
	    !choose_events(analysis->args, format, job, err) ||
	    (format_takes(format, "source") && !export_guard_sources(job, path, err)))
		return false;
	if (baseline->args)
		return write_against_baseline(baseline, format, *job, err);
	format->write(job);
	return true;
}

struct streaming {
	const struct export_format *format;
	const struct export_job *job;
	const char *event; /* NULL for all. */
	bool has_samples;
};

static bool stream_recording(void *context, const struct opened_input *input, struct error *err)
{
	struct streaming *streaming = context;
	struct profile *header = profile_describe(input->session);
	struct export_job job = *streaming->job;
	bool ok = !streaming->event || event_find(header, streaming->event, &job.source.event, err);

	if (ok)
		streaming->has_samples |= streaming->format->stream(&job, input->session);
	profile_free(header);
	return ok;
}

static bool stream_recordings(struct analysis *analysis, const struct export_format *format,
			      const struct export_job *job, struct error *err)
{
	struct streaming streaming = { format, job,
				       .event = arguments_value(analysis->args, "event", NULL) };

	if (!input_reader_visit(&analysis->reader, stream_recording, &streaming, err))
		return false;
	if (!streaming.has_samples)
		export_note_emptiness(analysis->list.name, job->notes);
	return true;
}

static bool check_recording_export(const struct analysis *analysis, const char *path,
				   struct error *err)
{
	if (analysis->list.inputs.count > 1)
		return error_usage(
			err,
			"a perf.data holds one recording, and %s has %zu; export each by itself",
			analysis->list.name, analysis->list.inputs.count);
	if (waits_are_asked(analysis->args))
		return error_usage(
			err,
			"a perf.data holds the recorded events, and not waits; use another format");
	if (arguments_flag(analysis->args, "tail-calls", false))
		notes_add(
			analysis->notes,
			"a perf.data cannot mark frames, so those of --tail-calls look like callers in it");
	return !string_equals(path, "-") || !isatty(STDOUT_FILENO) ||
	       error_usage(err, "a perf.data is not written to a terminal; give -o FILE");
}

static bool is_compressed(const struct export_format *format, const char *path)
{
	return (format->traits & FORMAT_IS_COMPRESSED) || export_path_is_compressed(path);
}

static bool write_export(struct analysis *analysis, struct analysis *baseline,
			 const struct export_format *format, struct export_job job,
			 struct error *err)
{
	const char *path = arguments_value(analysis->args, "output", "-");
	struct sink sink;

	if ((format->traits & FORMAT_IS_RECORDING) && !check_recording_export(analysis, path, err))
		return false;
	if (!export_guard_list(&analysis->list, path, err) ||
	    !export_guard_list(&baseline->list, path, err) ||
	    !sink_open(&sink, path, is_compressed(format, path), analysis->threads, err))
		return false;
	job.sink = &sink;
	job.notes = analysis->notes;
	job.is_of_set = analysis->list.is_set;
	if ((format->stream ? stream_recordings(analysis, format, &job, err)
			    : write_profile(analysis, baseline, format, &job, err)) &&
	    notes_check(job.notes, err))
		return sink_finish(&sink, err);
	sink_abandon(&sink);
	return false;
}

bool run_export(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct analysis_input old = { arguments_value(args, "baseline", NULL),
				      .symfs = arguments_value(args, "baseline-symfs", NULL) };
	struct analysis analysis, baseline = { 0 };
	const struct export_format *format;
	struct export_job job;
	bool ok;

	if (!choose_format(args, &format, err) || !read_options(args, format, &job, err) ||
	    !export_guard_inputs(args, input_path(args), arguments_value(args, "output", "-"), err))
		return false;
	old.store = old.name ? image_store_new(IMAGE_STORE_ALLOWANCE) : NULL;
	old.is_for_people = format->traits & FORMAT_IS_FOR_PEOPLE;
	ok = analysis_open(&analysis, args,
			   &(struct analysis_input){ .is_for_people = old.is_for_people,
						     .store = old.store },
			   notes, err) &&
	     annotate_read_tools(&analysis, &job.annotation, err) &&
	     (!old.name || analysis_open(&baseline, args, &old, notes, err));
	job.annotation.hides_inlined = job.detail != NAME_INLINES;
	ok = ok && write_export(&analysis, &baseline, format, job, err);
	if (baseline.args)
		ok = analysis_close(&baseline, ok, err);
	ok = analysis_close(&analysis, ok, err);
	image_store_free(old.store);
	return ok;
}

static bool check_format_of_profile(const struct arguments *args,
				    const struct export_format *format, struct error *err)
{
	if (format->stream || (format->traits & (FORMAT_NEEDS_TIMELINE | FORMAT_IS_REPORT)))
		return error_usage(err,
				   "%s needs each sample, and a profile has only their sums; "
				   "export the recordings, or choose folded, svg or pprof",
				   format->name);
	return !arguments_find(args, "baseline") ||
	       error_usage(err, "--baseline is for recordings, not for a profile");
}

bool export_profile(const struct arguments *args, const struct profile *profile,
		    struct notes *notes, struct error *err)
{
	const char *path = arguments_value(args, "output", "-");
	const struct export_format *format;
	struct export_job job;
	struct sink sink;

	if (!choose_format(args, &format, err) || !check_format_of_profile(args, format, err) ||
	    !read_options(args, format, &job, err))
		return false;
	vector_for_each(recording, &profile->recordings) {
		if (!export_guard_inputs(args, (*recording)->name, path, err))
			return false;
	}
	job.source.profile = profile;
	job.notes = notes;
	job.sink = &sink;
	if (!choose_events(args, format, &job, err) ||
	    !sink_open(&sink, path, is_compressed(format, path), 1, err))
		return false;
	format->write(&job);
	return sink_finish(&sink, err);
}
