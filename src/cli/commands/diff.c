#include "text/diff.h"

#include "cli/commands.h"
#include "cli/operands.h"
#include "cli/options/branch_options.h"
#include "cli/options/report_checks.h"
#include "pipeline/time_of_day.h"
#include "profile/event_match.h"

#define DEFAULT_KEYS "dso,symbol"

struct diff {
	const struct arguments *args;
	struct diff_options options;
	struct gather_plan plan;
	struct operands operands;
	char *times; /* What the operands' times point into. */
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
	else if (string_equals(text, "cycles"))
		settings->method = COMPARE_CYCLES;
	else if (string_starts_with(text, "wdiff:") &&
		 read_weights(text + strlen("wdiff:"), settings))
		settings->method = COMPARE_WEIGHTED;
	else
		return error_usage(
			err,
			"--compute: '%s' is not supported; choose delta, delta-abs, ratio, cycles "
			"or wdiff:WEIGHT,WEIGHT",
			text);
	return true;
}

static bool read_keys(struct diff *diff, struct error *err)
{
	struct key_list *keys = &diff->options.comparison.histogram.keys;

	if (!report_read_sort_keys(diff->args, DEFAULT_KEYS, NULL, keys, err))
		return false;
	for (size_t i = 0; i < keys->count; i++) {
		const struct sort_key *key = keys->items[i];

		if (key_is_sum(key) ||
		    (key->needs & (NEEDS_BRANCHES | NEEDS_HISTORY | NEEDS_BLOCKS | NEEDS_TIME |
				   NEEDS_PARENT | NEEDS_PAYLOAD)))
			return error_usage(err, "--sort: recordings cannot be compared by %s",
					   key->name);
	}
	diff->plan.profile.filtered_samples = true;
	key_list_require(keys, &diff->plan.profile);
	return true;
}

/* Where the next operand's part of --time starts. The colons of a time of day separate nothing. */
static char *cut_at_colon(char *text)
{
	for (char *c = text; *c;
	     c += MAX(time_of_day_length(c), MAX(strspn(c, "0123456789."), 1))) {
		if (*c == ':') {
			*c = '\0';
			return c + 1;
		}
	}
	return NULL;
}

/* perf's `--time A:B` gives each recording its own times. */
static bool share_out_times(struct diff *diff, struct error *err)
{
	size_t count = 0;
	char *rest;

	diff->times = must_strdup(arguments_value(diff->args, "time", ""));
	rest = cut_at_colon(diff->times);
	for (char *part = rest ? diff->times : NULL; part; count++) {
		if (count < diff->operands.all.count)
			diff->operands.all.items[count].time = part;
		part = rest;
		rest = part ? cut_at_colon(part) : NULL;
	}
	return !count || count == diff->operands.all.count ||
	       error_usage(
		       err,
		       "--time has %zu parts between colons, for %zu recordings; write a time of day with its seconds",
		       count, diff->operands.all.count);
}

static bool read_inputs(struct diff *diff, struct error *err)
{
	const struct arguments *args = diff->args;

	if (args->operands.count < 2)
		vector_add(&diff->operands.all)->name = "perf.data.old";
	if (args->operands.count == 0)
		vector_add(&diff->operands.all)->name = "perf.data";
	vector_for_each(operand, &args->operands)
		vector_add(&diff->operands.all)->name = *operand;
	return share_out_times(diff, err);
}

static bool check_branches(void *context __attribute__((unused)), const struct session *session,
			   struct profile_options *options __attribute__((unused)),
			   struct error *err)
{
	return report_check_branches(session->info, err);
}

static bool ask_for_blocks(struct diff *diff, struct error *err)
{
	struct comparison_settings *settings = &diff->options.comparison;

	if (diff->operands.all.count != 2 || diff->options.shows_formulas ||
	    !key_list_has(&settings->histogram.keys, key_named("symbol")) ||
	    !key_list_is_all(&settings->histogram.keys, SCOPE_FUNCTION))
		return error_usage(
			err,
			"--compute cycles compares the functions of two recordings; it takes no --formula, and only the keys dso and symbol");
	settings->ordering_side = 0;
	diff->plan.profile.blocks = true;
	diff->plan.profile.detail = NAME_LINE;
	diff->plan.prepare = check_branches;
	return true;
}

static bool read_options(struct diff *diff, struct error *err)
{
	const struct arguments *args = diff->args;
	struct comparison_settings *settings = &diff->options.comparison;
	uint64_t order = 1;

	if (!read_inputs(diff, err) || !read_keys(diff, err) ||
	    !read_method(arguments_value(args, "compute", "delta-abs"), settings, err) ||
	    !arguments_number(args, "order", 0, diff->operands.all.count - 1, &order, err) ||
	    !report_read_percentage(args, &settings->histogram.is_relative, err))
		return false;
	settings->histogram.spell = key_add_label;
	settings->ordering_side = (size_t)order;
	settings->needs_pair = arguments_flag(args, "baseline-only", false);
	diff->options.shows_formulas = arguments_flag(args, "formula", false);
	diff->options.shows_periods = arguments_flag(args, "period", false);
	return (settings->method != COMPARE_CYCLES || ask_for_blocks(diff, err)) &&
	       report_read_table_style(args, &diff->options.table, err);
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

static bool compare(struct diff *diff, struct notes *notes, struct error *err)
{
	size_t count = diff->operands.all.count;
	AUTO_FREE struct profile **profiles = must_zalloc(count, sizeof(struct profile *));
	struct output out;

	for (size_t i = 0; i < count; i++) {
		if (!operands_gather(&diff->operands, i, &diff->plan, notes, err))
			return false;
		profiles[i] = operand_profile(&diff->operands, i);
		if (diff->plan.profile.blocks)
			branch_options_note_untimed(profiles[i], notes);
		if (i && !check_events(profiles[0], profiles[i], notes, err))
			return false;
	}
	diff->options.comparison.histogram.threads = diff->operands.all.items[0].analysis.threads;
	if (!output_open(&out, "-", err))
		return false;
	diff_print(profiles, count, &diff->options, &out);
	return output_finish(&out, err);
}

static bool dump(struct diff *diff, struct notes *notes, struct error *err)
{
	vector_for_each(operand, &diff->operands.all) {
		if (!run_dump(diff->args, operand->name, notes, err))
			return false;
	}
	return true;
}

bool run_diff(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct diff diff = { .args = args, .operands.args = args };
	bool ok =
		read_options(&diff, err) && operands_check(&diff.operands, err) &&
		(arguments_flag(args, "dump-raw-trace", false) ? dump : compare)(&diff, notes, err);

	ok = operands_close(&diff.operands, ok, err);
	free(diff.times);
	return ok;
}
