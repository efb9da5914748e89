#include "text/diff.h"

#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/report_options.h"

#define DEFAULT_KEYS "dso,symbol"

struct diff {
	const struct arguments *args;
	struct diff_options options;
	struct profile_options needs;
	VECTOR(const char *) paths, symfs;
	struct analysis *analyses; /* By recording, as are the profiles. */
	struct profile **profiles;
};

static bool read_weights(const char *text, struct comparison_settings *settings)
{
	AUTO_FREE char *first = must_strdup(text);
	char *comma = strchr(first, ',');

	if (comma)
		*comma = '\0';
	return comma && string_to_number(first, &settings->baseline_weight) &&
	       string_to_number(comma + 1, &settings->other_weight) && settings->baseline_weight &&
	       settings->other_weight;
}

static bool read_method(const char *text, struct comparison_settings *settings, struct error *err)
{
	if (string_equals(text, "delta"))
		settings->method = COMPARE_DELTA;
	else if (string_equals(text, "delta-abs"))
		settings->method = COMPARE_ABSOLUTE_DELTA;
	else if (string_equals(text, "ratio"))
		settings->method = COMPARE_RATIO;
	else if (string_starts_with(text, "wdiff:") &&
		 read_weights(text + strlen("wdiff:"), settings))
		settings->method = COMPARE_WEIGHTED;
	else
		return error_usage(
			err,
			"--compute: '%s' is not supported; choose delta, delta-abs, ratio "
			"or wdiff:WEIGHT,WEIGHT",
			text);
	return true;
}

static bool read_keys(struct diff *diff, struct error *err)
{
	struct key_list *keys = &diff->options.comparison.histogram.keys;

	if (!report_read_sort_keys(diff->args, DEFAULT_KEYS, keys, err))
		return false;
	for (size_t i = 0; i < keys->count; i++) {
		enum sort_key key = keys->items[i];

		if (key_is_sum(key) || key_is_of_branch(key) || key == KEY_TIME ||
		    key == KEY_PARENT || key == KEY_TRACE)
			return error_usage(err, "--sort: recordings cannot be compared by %s",
					   key_name(key));
	}
	diff->needs.filtered_samples = true;
	key_list_require(keys, &diff->needs);
	return true;
}

static bool read_inputs(struct diff *diff, struct error *err)
{
	const struct arguments *args = diff->args;
	size_t position = 0;

	if (args->operands.count < 2)
		vector_push(&diff->paths, "perf.data.old");
	if (args->operands.count == 0)
		vector_push(&diff->paths, "perf.data");
	vector_for_each(operand, &args->operands)
		vector_push(&diff->paths, *operand);
	for (const char *symfs; (symfs = arguments_next_value(args, "symfs", &position));)
		vector_push(&diff->symfs, symfs);
	return diff->symfs.count < 2 || diff->symfs.count == diff->paths.count ||
	       error_usage(err, "give --symfs once for all, or once for each of the %zu recordings",
			   diff->paths.count);
}

static bool read_options(struct diff *diff, struct error *err)
{
	const struct arguments *args = diff->args;
	struct comparison_settings *settings = &diff->options.comparison;
	uint64_t order = 1;

	if (!read_inputs(diff, err) || !read_keys(diff, err) ||
	    !read_method(arguments_value(args, "compute", "delta-abs"), settings, err) ||
	    !arguments_number(args, "order", 0, diff->paths.count - 1, &order, err) ||
	    !report_read_percentage(args, &settings->histogram.is_relative, err))
		return false;
	settings->ordering_side = (size_t)order;
	settings->needs_pair = arguments_flag(args, "baseline-only", false);
	diff->options.shows_periods = arguments_flag(args, "period", false);
	return report_read_table_style(args, &diff->options.table, err);
}

/* Unlike events are never compared. */
static bool check_events(const struct recording_info *baseline, const struct session *other,
			 struct error *err)
{
	bool has_match = false;

	vector_for_each(event, &baseline->events) {
		if ((*event)->is_dummy)
			continue;
		if (comparison_match_event(*event, other->info))
			has_match = true;
		else
			notes_add(other->notes, "%s did not record %s, so it has no numbers there",
				  other->info->path, (*event)->name);
	}
	return has_match ||
	       error_set(err, "%s has no event in common with %s; record both with the same -e",
			 other->info->path, baseline->path);
}

static bool compare(struct diff *diff, struct notes *notes, struct error *err)
{
	struct analysis *analyses = diff->analyses;
	size_t count = diff->paths.count;
	struct output out;

	for (size_t i = 0; i < count; i++) {
		const char *symfs = diff->symfs.count == count ? diff->symfs.items[i] : NULL;

		if (!analysis_open(&analyses[i], diff->args, diff->paths.items[i], symfs, notes,
				   err) ||
		    (i && !check_events(analyses[0].session->info, analyses[i].session, err)))
			return false;
	}
	for (size_t i = 0; i < count; i++)
		diff->profiles[i] = profile_collect(analyses[i].session, &diff->needs);
	if (!output_open(&out, "-", err))
		return false;
	diff_print(diff->profiles, count, &diff->options, &out);
	return output_finish(&out, err);
}

bool run_diff(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct diff diff = { .args = args };
	bool ok = read_options(&diff, err);

	diff.analyses = must_zalloc(diff.paths.count, sizeof(struct analysis));
	diff.profiles = must_zalloc(diff.paths.count, sizeof(struct profile *));
	ok = ok && compare(&diff, notes, err);
	for (size_t i = 0; i < diff.paths.count && diff.analyses[i].args; i++) {
		profile_free(diff.profiles[i]);
		ok = analysis_close(&diff.analyses[i], ok, err);
	}
	free(diff.analyses);
	free(diff.profiles);
	vector_free(&diff.paths);
	vector_free(&diff.symfs);
	return ok;
}
