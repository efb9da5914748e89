#include "cli/options/report_options.h"

#include <unistd.h>

#include "cli/options/branch_options.h"
#include "cli/options/memory_options.h"
#include "cli/options/report_call_graph.h"
#include "cli/options/report_checks.h"
#include "cli/options/wait_options.h"
#include "model/report/memory_keys.h"
#include "text/tracepoint/field_keys.h"
#include "text/tracepoint/session.h"

#define DEFAULT_KEYS "comm,dso,symbol"
#define DEFAULT_BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"
#define DEFAULT_PARENT "^sys_|^do_page_fault"
#define DEFAULT_THRESHOLD 0.5
#define DEFAULT_TIME_QUANTUM "100ms"
#define MAX_COLUMN_WIDTH 4096

static bool read_widths(const char *list, struct table_style *style, struct error *err)
{
	AUTO_FREE char *words = must_strdup(list);
	char *rest = words;

	for (size_t i = 0; rest && i < ARRAY_SIZE(style->widths); i++) {
		const char *word = strsep(&rest, ",");
		uint64_t width = 0;

		if (*word && (!string_to_number(word, &width) || width > MAX_COLUMN_WIDTH))
			return error_usage(err, "--column-widths takes numbers up to %d, not '%s'",
					   MAX_COLUMN_WIDTH, word);
		style->widths[i] = (unsigned)width;
	}
	return true;
}

static bool read_colour(const struct arguments *args, bool *has_colour, struct error *err)
{
	const char *mode = arguments_value(args, "stdio-color", NULL);
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (!mode && arguments_find(args, "stdio-color"))
		mode = arguments_flag(args, "stdio-color", true) ? "always" : "never";
	if (!mode)
		mode = "auto";
	*has_colour = string_equals(mode, "always");
	if (string_equals(mode, "auto"))
		*has_colour = isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
			      !string_equals(terminal, "dumb");
	else if (!*has_colour && !string_equals(mode, "never"))
		return error_usage(err, "--stdio-color takes always, never or auto, not '%s'",
				   mode);
	return true;
}

bool report_read_table_style(const struct arguments *args, struct table_style *style,
			     struct error *err)
{
	style->separator = arguments_value(args, "field-separator", NULL);
	style->is_quiet = arguments_flag(args, "quiet", false);
	if (style->separator && string_equals(style->separator, "."))
		return error_usage(err, "--field-separator cannot be '.', which stands for the "
					"separator inside names");
	return read_colour(args, &style->has_colour, err);
}

bool report_read_percentage(const struct arguments *args, bool *is_relative, struct error *err)
{
	const char *mode = arguments_value(args, "percentage", "absolute");

	*is_relative = string_equals(mode, "relative");
	return *is_relative || string_equals(mode, "absolute") ||
	       error_usage(err, "--percentage takes relative or absolute, not '%s'", mode);
}

bool report_read_sort_keys(const struct arguments *args, const char *by_default,
			   const struct key_maker *maker, struct key_list *keys, struct error *err)
{
	const char *given = arguments_value(args, "sort", NULL);

	if (by_default && (!given || *given == '+') &&
	    !key_list_parse(keys, "sort", by_default, NULL, err))
		return false;
	return !given || key_list_parse(keys, "sort", given + (*given == '+'), maker, err);
}

static bool read_time_quantum(const struct arguments *args, const struct key_list *keys,
			      struct profile_options *profile, struct error *err)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = { { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 }, { "ns", 1 }, { "", 1 } };
	const char *text = arguments_value(args, "time-quantum", DEFAULT_TIME_QUANTUM);
	struct dimension time = dimension_time;
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double length = number * units[i].nanoseconds;

		if (string_equals(unit + strspn(unit, " "), units[i].name) && length >= 1 &&
		    length < (double)INT64_MAX) {
			time.parameter = (uint64_t)(length + 0.5);
			if (key_list_needing(keys, NEEDS_TIME))
				profile_options_add(profile, time);
			return true;
		}
	}
	return error_usage(
		err, "--time-quantum takes a time such as 100ms (s, ms, us, ns), not '%s'", text);
}

static void add_usual_sums(const struct report_options *options, bool latency,
			   struct key_list *keys)
{
	if (options->histogram.children && latency)
		key_list_add(keys, key_of_sum(SUM_LATENCY_CHILDREN));
	if (options->histogram.children)
		key_list_add(keys, key_of_sum(SUM_CHILDREN));
	if (latency)
		key_list_add(keys, key_of_sum(SUM_LATENCY));
	key_list_add(keys, key_of_sum(SUM_OVERHEAD));
}

static void add_asked_sums(const struct arguments *args, struct key_list *columns)
{
	if (arguments_flag(args, "show-cpu-utilization", false) ||
	    arguments_flag(args, "showcpuutilization", false)) {
		key_list_add(columns, key_of_sum(SUM_KERNEL));
		key_list_add(columns, key_of_sum(SUM_USER));
	}
	if (arguments_flag(args, "show-nr-samples", args->command->bit == FOR_MEM_REPORT))
		key_list_add(columns, key_of_sum(SUM_SAMPLES));
	if (arguments_flag(args, "show-total-period", false))
		key_list_add(columns, key_of_sum(SUM_PERIOD));
}

static const char *usual_keys(const struct recording_info *info,
			      const struct report_request *request)
{
	if (request->report.graph.notes_branches)
		return HISTORY_KEYS;
	if (request->profile.branches)
		return DEFAULT_BRANCH_KEYS;
	vector_for_each(event, &info->events) {
		if ((*event)->attr.type != EVENT_TRACEPOINT)
			return DEFAULT_KEYS;
	}
	return info->tracing_data.size ? "trace" : DEFAULT_KEYS;
}

static void title_keys_for(const struct recording_info *info, struct key_list *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		keys->items[i] = memory_key_on(keys->items[i], info->machine);
}

/* Every key is a column and every column a key; they differ in order. */
static bool read_keys(const struct arguments *args, const struct recording_info *info,
		      struct report_request *request, struct error *err)
{
	struct report_options *options = &request->report;
	struct key_list *keys = &options->histogram.keys, *columns = &options->columns;
	const char *fields = arguments_value(args, "fields", NULL);
	const char *usual = waits_are_asked(args) ? DEFAULT_KEYS : usual_keys(info, request);
	bool has_own_fields = fields && *fields != '+';
	const struct sort_key *branch_key;
	struct key_maker field_maker = field_keys_maker(request->field_keys);
	const struct key_maker *maker = waits_are_asked(args) ? NULL : &field_maker;
	struct key_list sort = { 0 };

	if (options->histogram.is_by_weight
		    ? !memory_read_sort_keys(args, info, &sort, err)
		    : !report_read_sort_keys(args, has_own_fields ? NULL : usual, maker, &sort,
					     err))
		return false;
	if (arguments_flag(args, "parent", false))
		key_list_add(&sort, key_named("parent"));
	if (!has_own_fields) {
		bool latency = arguments_flag(args, "latency", false);
		bool is_by_latency = !latency && key_list_has(&sort, key_of_sum(SUM_LATENCY));

		if (is_by_latency)
			key_list_add(columns, key_of_sum(SUM_LATENCY));
		else
			add_usual_sums(options, latency, columns);
		add_asked_sums(args, columns);
		if (latency || !(is_by_latency || key_list_has(&sort, key_of_sum(SUM_OVERHEAD))))
			add_usual_sums(options, latency, keys);
	}
	if (fields && !key_list_parse(columns, "fields", fields + !has_own_fields, maker, err))
		return false;
	key_list_add_all(keys, &sort);
	key_list_add_all(keys, columns);
	key_list_add_all(columns, keys);
	title_keys_for(info, keys);
	title_keys_for(info, columns);
	options->graph.skips_own_name =
		!fields && sort.count && sort.items[0] == key_named("symbol");
	branch_key = key_list_needing(keys, NEEDS_BRANCHES);
	return !branch_key || request->profile.branches ||
	       error_usage(err, "the key %s needs -b and a `perf record -b` recording",
			   branch_key->name);
}

static bool read_parent(const struct arguments *args, struct report_request *request,
			struct error *err)
{
	struct histogram_settings *settings = &request->report.histogram;
	const char *pattern = arguments_value(args, "parent", DEFAULT_PARENT);

	if (!key_list_needing(&settings->keys, NEEDS_PARENT))
		return true;
	if (regcomp(&request->parent, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return error_usage(err, "--parent: '%s' is not a regular expression", pattern);
	settings->parent = &request->parent;
	settings->needs_parent = arguments_flag(args, "exclude-other", false);
	return true;
}

static void read_flags(const struct arguments *args, bool stacks, struct report_options *options)
{
	struct histogram_settings *settings = &options->histogram;

	options->time_slices = arguments_value(args, "time", NULL);
	options->shows_empty = !arguments_flag(args, "skip-empty", true);
	options->is_nested = arguments_flag(args, "hierarchy", false);
	options->grouping = !arguments_find(args, "group")	  ? GROUP_AS_RECORDED
			    : arguments_flag(args, "group", true) ? GROUP_ALL
								  : GROUP_NONE;
	options->graph.style = GRAPH_TREE;
	options->graph.threshold = DEFAULT_THRESHOLD;
	settings->children = stacks && arguments_flag(args, "children",
						      !options->is_nested && !options->has_history);
	/* perf starts a history with its oldest branch, unless children are turned off. */
	settings->callers_first =
		options->has_history ? arguments_flag(args, "children", true) : settings->children;
	settings->is_by_weight = memory_mode_is_asked(args);
	if (settings->is_by_weight)
		settings->children = stacks && arguments_flag(args, "children", false);
	settings->inlines = arguments_flag(args, "inline", true);
	settings->name_part = arguments_value(
		args, "symbol-filter", args->operands.count ? args->operands.items[0] : NULL);
	settings->hides_unnamed = arguments_flag(args, "hide-unresolved", false);
	settings->full_source_path = arguments_flag(args, "full-source-path", false);
	settings->nanoseconds = arguments_flag(args, "ns", false);
	settings->spell = key_add_label;
}

static void choose_profile_options(const struct histogram_settings *settings,
				   struct profile_options *profile)
{
	profile->filtered_samples = true;
	profile->by_weight = settings->is_by_weight;
	profile->stacks = settings->children || settings->call_graphs;
	key_list_require(&settings->keys, profile);
	if (key_list_needing(&settings->keys, NEEDS_PAYLOAD))
		profile_options_add(profile, dimension_payload);
	if (settings->call_graphs && settings->site_key != SITE_FUNCTION)
		profile->detail |= NAME_LINE;
	if (settings->inlines && (settings->children || settings->call_graphs || settings->parent))
		profile->detail |= NAME_FUNCTIONS;
}

static bool read_parallelism(const struct arguments *args, struct report_request *request,
			     struct error *err)
{
	struct histogram_settings *settings = &request->report.histogram;
	const char *levels = arguments_value(args, "parallelism", NULL);

	request->counts_threads = levels;
	for (size_t i = 0; i < settings->keys.count; i++)
		request->counts_threads |=
			settings->keys.items[i]->dimension == &dimension_parallelism;
	if (!request->counts_threads)
		return true;
	if (waits_are_asked(args))
		return error_usage(err,
				   "latency and parallelism are of time on a CPU, and do not go "
				   "with --wall or --off-cpu");
	profile_options_add(&request->profile, dimension_parallelism);
	return !levels || filter_add_numbers(&settings->parallelism, "parallelism", levels, err);
}

bool report_request_read(const struct arguments *args, const struct recording_info *info,
			 bool has_stacks, struct report_request *out, struct error *err)
{
	struct report_options *options = &out->report;
	struct histogram_settings *settings = &options->histogram;
	uint64_t ordering_event = 0;
	bool stacks;

	*out = (struct report_request){ .field_keys = field_keys_new(info) };
	if (!memory_check_options(args, err) || !branch_options_read_mode(args, info, out, err))
		return false;
	stacks = (has_stacks || options->has_history) && !out->profile.branches;
	read_flags(args, stacks, options);
	if (settings->is_by_weight)
		options->memory_order = out->memory_order = memory_sort_order(args);
	if (!report_read_call_graph(args, options, err) || !read_keys(args, info, out, err) ||
	    !read_parent(args, out, err) || !read_parallelism(args, out, err) ||
	    !report_read_table_style(args, &options->table, err) ||
	    !read_widths(arguments_value(args, "column-widths", ""), &options->table, err) ||
	    !report_read_percentage(args, &settings->is_relative, err) ||
	    !read_time_quantum(args, &settings->keys, &out->profile, err) ||
	    !arguments_number(args, "group-sort-idx", 0, UINT32_MAX, &ordering_event, err))
		return false;
	if (!branch_options_finish(args, info, out, err))
		return false;
	if (!stacks && !out->profile.history)
		options->graph.style = GRAPH_NONE;
	options->graph.has_colour = options->table.has_colour;
	options->graph.separator = options->table.separator ? options->table.separator : ";";
	settings->ordering_event = (uint32_t)ordering_event;
	settings->call_graphs = options->graph.style != GRAPH_NONE;
	choose_profile_options(settings, &out->profile);
	return true;
}

void report_request_free(struct report_request *request)
{
	field_keys_free(request->field_keys);
	vector_free(&request->report.histogram.parallelism.ranges);
	free(request->memory_order);
	if (request->report.histogram.parent)
		regfree(&request->parent);
}
