#include "text/diff.h"

#include <unistd.h>

#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/options/report_options.h"
#include "profile/event_match.h"

#define DEFAULT_KEYS "dso,symbol"

struct diff {
	const struct arguments *args;
	struct diff_options options;
	struct gather_plan plan;
	struct image_store *store;
	VECTOR(const char *) paths;
	/* By operand. */
	struct arguments *own_args;
	struct analysis *analyses;
	struct profile **profiles;
};

/* Each is given once for all recordings, or once for each. */
static const char *const own_options[] = { "symfs", "kallsyms", "vmlinux" };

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
		const struct sort_key *key = keys->items[i];

		if (key_is_sum(key) ||
		    (key->needs & (NEEDS_BRANCHES | NEEDS_TIME | NEEDS_PARENT | NEEDS_PAYLOAD)))
			return error_usage(err, "--sort: recordings cannot be compared by %s",
					   key->name);
	}
	diff->plan.profile.filtered_samples = true;
	key_list_require(keys, &diff->plan.profile);
	return true;
}

/* How many values an option was given before that place. */
static size_t count_values(const struct arguments *args, const char *name, size_t end)
{
	size_t count = 0;

	for (size_t position = 0; arguments_next_value(args, name, &position) && position <= end;)
		count++;
	return count;
}

static bool is_for_another(const struct arguments *args, size_t place, size_t recording)
{
	const struct option *option = args->options.items[place].option;

	for (size_t i = 0; i < ARRAY_SIZE(own_options); i++) {
		if (option_is(option, own_options[i]))
			return count_values(args, option->name, SIZE_MAX) > 1 &&
			       count_values(args, option->name, place) != recording;
	}
	return false;
}

/* The result borrows the strings of args. */
static struct arguments arguments_for(const struct arguments *args, size_t recording)
{
	struct arguments own = { .command = args->command };

	for (size_t i = 0; i < args->options.count; i++) {
		if (!is_for_another(args, i, recording))
			vector_push(&own.options, args->options.items[i]);
	}
	return own;
}

static bool read_inputs(struct diff *diff, struct error *err)
{
	const struct arguments *args = diff->args;

	if (args->operands.count < 2)
		vector_push(&diff->paths, "perf.data.old");
	if (args->operands.count == 0)
		vector_push(&diff->paths, "perf.data");
	vector_for_each(operand, &args->operands)
		vector_push(&diff->paths, *operand);
	for (size_t i = 0; i < ARRAY_SIZE(own_options); i++) {
		size_t count = count_values(args, own_options[i], SIZE_MAX);

		if (count > 1 && count != diff->paths.count)
			return error_usage(
				err,
				"give --%s once for all, or once for each of the %zu recordings",
				own_options[i], diff->paths.count);
	}
	return true;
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
	settings->histogram.spell = key_add_label;
	settings->ordering_side = (size_t)order;
	settings->needs_pair = arguments_flag(args, "baseline-only", false);
	diff->options.shows_periods = arguments_flag(args, "period", false);
	return report_read_table_style(args, &diff->options.table, err);
}

/* Unlike events are never compared. */
static bool check_events(const struct profile *baseline, const struct profile *other,
			 struct notes *notes, struct error *err)
{
	bool has_match = false;

	vector_for_each(event, &baseline->events) {
		if ((*event)->is_dummy)
			continue;
		if (event_match(*event, baseline, other))
			has_match = true;
		else
			notes_add(notes, "%s did not record %s, so it has no numbers there",
				  other->name, (*event)->name);
	}
	return has_match ||
	       error_set(err, ERROR_NO_DATA,
			 "%s has no event in common with %s; record both with the same -e",
			 other->name, baseline->name);
}

/* Before any is read; and the usual advice, to give -i, would be wrong here. */
static bool check_paths(const struct diff *diff, struct error *err)
{
	vector_for_each(path, &diff->paths) {
		if (!string_equals(*path, "-") && !input_name_is_indirect(*path) &&
		    access(*path, F_OK) != 0)
			return error_errno(err,
					   "cannot open %s: %m; name the recordings: diff OLD NEW",
					   *path);
	}
	return true;
}

static bool compare(struct diff *diff, struct notes *notes, struct error *err)
{
	struct analysis *analyses = diff->analyses;
	size_t count = diff->paths.count;
	struct output out;

	for (size_t i = 0; i < count; i++) {
		struct analysis_input input = { diff->paths.items[i], .store = diff->store };

		diff->own_args[i] = arguments_for(diff->args, i);
		if (!analysis_open(&analyses[i], &diff->own_args[i], &input, notes, err) ||
		    !analysis_gather(&analyses[i], &diff->plan, err))
			return false;
		diff->profiles[i] = analyses[i].gathered.profile;
		if (i && !check_events(diff->profiles[0], diff->profiles[i], notes, err))
			return false;
	}
	diff->options.comparison.histogram.threads = analyses[0].threads;
	if (!output_open(&out, "-", err))
		return false;
	diff_print(diff->profiles, count, &diff->options, &out);
	return output_finish(&out, err);
}

bool run_diff(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct diff diff = { .args = args, .store = image_store_new(IMAGE_STORE_ALLOWANCE) };
	bool ok = read_options(&diff, err);

	diff.own_args = must_zalloc(diff.paths.count, sizeof(struct arguments));
	diff.analyses = must_zalloc(diff.paths.count, sizeof(struct analysis));
	diff.profiles = must_zalloc(diff.paths.count, sizeof(struct profile *));
	ok = ok && check_paths(&diff, err) && compare(&diff, notes, err);
	for (size_t i = 0; i < diff.paths.count && diff.analyses[i].args; i++) {
		ok = analysis_close(&diff.analyses[i], ok, err);
		arguments_free(&diff.own_args[i]);
	}
	image_store_free(diff.store);
	free(diff.own_args);
	free(diff.analyses);
	free(diff.profiles);
	vector_free(&diff.paths);
	return ok;
}
