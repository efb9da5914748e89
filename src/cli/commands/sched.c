#include "cli/analysis.h"
#include "cli/commands.h"
#include "text/sched/callers.h"
#include "text/sched/latency.h"
#include "text/sched/timehist.h"

#define DEFAULT_DELAY_ORDER "avg,max,switch,runtime"
#define DEFAULT_CALLERS 5

/* A thread's state follows from all that happens to it, so the views filter for themselves. */
static struct filter take_filter(struct session *session)
{
	struct filter filter = session->filter;

	session->filter = (struct filter){ 0 };
	return filter;
}

static bool read_delay_order(const char *list, struct delay_options *options, struct error *err)
{
	static const char *const names[] = {
		[DELAY_KEY_AVERAGE] = "avg",  [DELAY_KEY_LONGEST] = "max",
		[DELAY_KEY_COUNT] = "switch", [DELAY_KEY_RUNTIME] = "runtime",
		[DELAY_KEY_TID] = "pid",
	};
	AUTO_FREE char *words = must_strdup(list);
	char *rest;

	for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
		size_t key = 0;

		while (key < ARRAY_SIZE(names) && !string_equals(word, names[key]))
			key++;
		if (key == ARRAY_SIZE(names))
			return error_usage(
				err, "--sort takes avg, max, switch, runtime and pid, not '%s'",
				word);
		vector_push(&options->order, (enum delay_key)key);
	}
	return true;
}

static bool read_delay_options(const struct arguments *args, struct delay_options *options,
			       struct error *err)
{
	const char *mode = arguments_value(args, "hist-mode", "log");

	options->merges_namesakes = !arguments_flag(args, "pids", false);
	options->has_linear_buckets = string_equals(mode, "linear");
	if (!options->has_linear_buckets && !string_equals(mode, "log"))
		return error_usage(err, "--hist-mode takes log or linear, not '%s'", mode);
	return read_delay_order(arguments_value(args, "sort", DEFAULT_DELAY_ORDER), options, err);
}

static bool print_latency(const struct analysis *analysis, struct session *session,
			  const void *context, struct output *out, struct error *err)
{
	const struct arguments *args = analysis->args;
	struct delay_options options = *(const struct delay_options *)context;
	struct filter filter = take_filter(session);
	struct delays delays;
	bool ok;

	options.filter = &filter;
	ok = delays_measure(session, &options, &delays, err);
	if (ok) {
		analysis_print_name(analysis, session, &out->text);
		latency_print(&out->text, &delays, session);
	}
	if (ok && arguments_flag(args, "histogram", arguments_flag(args, "hist-mode", false)))
		latency_print_histogram(&out->text, &delays, options.has_linear_buckets);
	delays_free(&delays);
	filter_free_fitted(&filter);
	return ok;
}

bool run_sched_latency(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct delay_options options = { 0 };
	struct analysis analysis;
	bool ok = read_delay_options(args, &options, err);

	if (ok) {
		ok = analysis_open(&analysis, args, NULL, notes, err) &&
		     analysis_print_each(&analysis, print_latency, &options, err);
		analysis.omits_summary = true;
		ok = analysis_close(&analysis, ok, err);
	}
	vector_free(&options.order);
	return ok;
}

static struct timehist_options read_timehist_flags(const struct arguments *args)
{
	bool is_summary_alone = arguments_flag(args, "summary", false);

	return (struct timehist_options){
		.history.follows_idle = arguments_flag(args, "idle-hist", false),
		.lines = !is_summary_alone,
		.summary = is_summary_alone || arguments_flag(args, "with-summary", false),
		.wakeups = arguments_flag(args, "wakeups", false),
		.migrations = arguments_flag(args, "migrations", false),
		.cpu_marks = arguments_flag(args, "cpu-visual", false),
		.priority = arguments_flag(args, "show-prio", false),
		.time_before_migration = arguments_flag(args, "pre-migrations", false),
		.state = arguments_flag(args, "state", false),
		.next = arguments_flag(args, "next", false),
		.stacks = arguments_flag(args, "call-graph", true),
		.inlines = arguments_flag(args, "inline", true),
	};
}

static bool print_timehist(const struct analysis *analysis, struct session *session,
			   const void *context, struct output *out, struct error *err)
{
	struct timehist_options options = *(const struct timehist_options *)context;
	struct filter filter = take_filter(session);
	size_t callers = arguments_value(analysis->args, "max-stack", NULL)
				 ? session->options.max_depth
				 : DEFAULT_CALLERS;
	bool ok;

	options.history.filter = &filter;
	session->options.max_depth = MIN(callers + SCHEDULER_FRAMES, MAX_STACK_DEPTH);
	if (!events_record(session->info, SAMPLE_CALLCHAIN))
		analysis_note_idle(analysis, "call-graph",
				   "no stacks were recorded; use `perf sched record -g`");
	analysis_print_name(analysis, session, &out->text);
	ok = timehist_print(session, &options, out, err);
	filter_free_fitted(&filter);
	return ok;
}

bool run_sched_timehist(const struct arguments *args, struct notes *notes, struct error *err)
{
	struct timehist_options options = read_timehist_flags(args);
	struct analysis analysis;
	bool ok = filter_add_numbers(&options.history.priorities, "prio",
				     arguments_value(args, "prio", ""), err);

	if (ok) {
		ok = analysis_open(&analysis, args, NULL, notes, err);
		/* It is about names and stacks. */
		analysis.omits_summary =
			!ok || !options.stacks || !options.lines ||
			!events_record(analysis_first_info(&analysis), SAMPLE_CALLCHAIN);
		ok = ok && analysis_print_each(&analysis, print_timehist, &options, err);
		ok = analysis_close(&analysis, ok, err);
	}
	vector_free(&options.history.priorities.ranges);
	return ok;
}
