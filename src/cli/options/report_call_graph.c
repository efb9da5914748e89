/* The grammar of -g: words and numbers in any order, with commas between. */
#include "cli/options/report_call_graph.h"

enum word_kind {
	WORD_STYLE,
	WORD_ORDER,
	WORD_KEY,
	WORD_HISTORY,
	WORD_VALUE
};

/* A word may be cut short, and then means the first here that it starts. */
static const struct graph_word {
	const char *name;
	enum word_kind kind;
	int value;
} graph_words[] = {
	{ "graph", WORD_STYLE, GRAPH_TREE },	  { "flat", WORD_STYLE, GRAPH_FLAT },
	{ "fractal", WORD_STYLE, GRAPH_FRACTAL }, { "folded", WORD_STYLE, GRAPH_FOLDED },
	{ "none", WORD_STYLE, GRAPH_NONE },	  { "caller", WORD_ORDER, true },
	{ "callee", WORD_ORDER, false },	  { "function", WORD_KEY, SITE_FUNCTION },
	{ "address", WORD_KEY, SITE_ADDRESS },	  { "srcline", WORD_KEY, SITE_SOURCE_LINE },
	{ "percent", WORD_VALUE, GRAPH_PERCENT }, { "period", WORD_VALUE, GRAPH_PERIOD },
	{ "count", WORD_VALUE, GRAPH_COUNT },	  { "branch", WORD_HISTORY, true },
};

static bool apply_word(struct report_options *options, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(graph_words); i++) {
		const struct graph_word *word = &graph_words[i];

		if (!string_starts_with(word->name, text))
			continue;
		if (word->kind == WORD_STYLE)
			options->graph.style = word->value;
		else if (word->kind == WORD_ORDER)
			options->histogram.callers_first = word->value;
		else if (word->kind == WORD_KEY)
			options->histogram.site_key = word->value;
		else if (word->kind == WORD_HISTORY)
			options->has_history = true;
		else
			options->graph.value = word->value;
		return true;
	}
	return false;
}

/* The first number is the threshold, and the second the limit. */
static bool apply_number(struct graph_format *graph, const char *text, unsigned earlier_numbers)
{
	char *end;

	if (earlier_numbers)
		return earlier_numbers == 1 && string_to_number(text, &graph->limit);
	graph->threshold = strtod(text, &end);
	return end != text && (!*end || string_equals(end, "%")) && graph->threshold >= 0 &&
	       graph->threshold <= 100;
}

static bool parse_call_graph(struct report_options *options, const char *text, struct error *err)
{
	AUTO_FREE char *words = must_strdup(text);
	unsigned numbers = 0;
	char *rest;

	for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
		if (!apply_word(options, word) && !apply_number(&options->graph, word, numbers++))
			return error_usage(
				err,
				"--call-graph: '%s' is not supported; it takes "
				"graph|fractal|flat|folded|none, a threshold in percent, a limit, "
				"caller|callee, function|address|srcline, branch and percent|period|count",
				word);
	}
	return true;
}

bool report_read_call_graph(const struct arguments *args, struct report_options *options,
			    struct error *err)
{
	if (!arguments_percent(args, "percent-limit", &options->percent_limit, err))
		return false;
	vector_for_each(given, &args->options) {
		if (option_is(given->option, "percent-limit"))
			options->graph.threshold = options->percent_limit;
		if (!option_is(given->option, "call-graph"))
			continue;
		if (given->is_negated)
			options->graph.style = GRAPH_NONE;
		else if (given->value && !parse_call_graph(options, given->value, err))
			return false;
	}
	options->histogram.callers_first |= arguments_flag(args, "inverted", false);
	return true;
}
