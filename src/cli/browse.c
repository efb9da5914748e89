#include "cli/browse.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/options/annotate_options.h"

static bool is_for_text(const struct arguments *args, const struct given_option *given)
{
	static const char *const names[] = {
		"stdio",	   "stdio2",	    "stdio-color",  "header",	 "header-only",
		"stats",	   "tasks",	    "mmaps",	    "show-info", "print-line",
		"field-separator", "column-widths", "total-cycles",
	};

	if (args->command->bit == FOR_ANNOTATE && option_is(given->option, "group"))
		return given->is_negated;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (option_is(given->option, names[i]))
			return !given->is_negated;
	}
	return false;
}

/* NULL if there is none. */
static const struct given_option *find_text_option(const struct arguments *args)
{
	vector_for_each(given, &args->options) {
		if (is_for_text(args, given) && given == arguments_find(args, given->option->name))
			return given;
	}
	return NULL;
}

bool browse_is_wanted(const struct arguments *args)
{
	const struct given_option *tui = arguments_find(args, "tui");
	const char *terminal = getenv("TERM");

	/* A setting can turn the browser off, but a pipe still gets text. */
	if (tui && (tui->is_negated || !tui->is_default))
		return !tui->is_negated;
	return !find_text_option(args) && isatty(STDOUT_FILENO) && terminal && *terminal &&
	       !string_equals(terminal, "dumb");
}

bool browse_check_options(const struct arguments *args, struct error *err)
{
	const struct given_option *given = find_text_option(args);

	return !given || error_usage(err, "--%s%s is for text; leave it or --tui out",
				     given->is_negated ? "no-" : "", given->option->name);
}

static struct browser_options browser_options_from(const struct report_options *report)
{
	const struct graph_format *graph = &report->graph;

	return (struct browser_options){
		.histogram = report->histogram,
		.columns = report->columns,
		.grouping = report->grouping,
		.is_nested = report->is_nested,
		.percent_limit = report->percent_limit,
		.graph_threshold = graph->threshold,
		.graph_unit = graph->value == GRAPH_PERCENT  ? COST_PERCENT
			      : graph->value == GRAPH_PERIOD ? COST_PERIOD
							     : COST_SAMPLES,
		.is_graph_relative = graph->style == GRAPH_FRACTAL,
	};
}

bool browse_read_settings(const struct analysis *analysis, struct browse_settings *out,
			  struct error *err)
{
	return browse_check_options(analysis->args, err) &&
	       annotate_read_tools(analysis, &out->tools, err) &&
	       annotate_read_style(analysis->args, &out->listing, err);
}

bool browse_report(const struct gathered *gathered, const struct browse_settings *settings,
		   const struct report_options *report, struct error *err)
{
	struct browser_options options = browser_options_from(report);
	struct annotator *annotator;
	bool ok;

	if (!gathered->profile->tallies.count)
		return true;
	options.listing = settings->listing;
	annotator = annotator_new(gathered->profile, &gathered->binaries, &settings->tools);
	ok = browser_show_report(annotator, &options, err);
	annotator_free(annotator);
	return ok;
}
