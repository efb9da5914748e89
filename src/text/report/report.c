#include "text/report/report.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "text/event_heading.h"
#include "text/report/blocks.h"
#include "text/report/layout.h"

/* Starting threads for each of thousands of small sections would take longer than the work. */
#define TALLIES_WORTH_THREADS 64
#define PLAIN_LINES_PER_JOB 512
/* More jobs in a round even out the threads' work, but all of a round's text is held at once. */
#define JOBS_PER_THREAD 16
#define SMALL_ROUND_BYTES ((size_t)8 << 20)

struct line {
	struct nested_row nested;
	bool has_graph;
	bool has_gap; /* No row within it reaches the limit. */
};

struct print_job {
	size_t first_line, end_line;
	struct buffer text;
};

struct section_printer {
	const struct report_options *options;
	struct hierarchy hierarchy;
	const struct histogram *innermost;
	struct report_layout layout;
	VECTOR(struct line) lines;
	struct print_job *jobs;
	struct call_tree *trees; /* By worker. */
};

static void add_heading(struct buffer *text, const struct report_options *options,
			const struct histogram *histogram, const struct section *section)
{
	const struct profile *profile = histogram->profile;
	struct total total = { 0 };

	for (size_t i = 0; i < section->event_count; i++) {
		total.period += histogram->paths.totals[i].period;
		total.samples +=
			profile->holds_branches
				? profile->events.items[section->first_event + i]->recorded_samples
				: histogram->paths.totals[i].samples;
	}
	buffer_add_text(text, "# ");
	heading_add_samples(text, total.samples, section->event_count);
	buffer_add_char(text, '\'');
	heading_add_events(text, profile->events.items + section->first_event, section->event_count,
			   section->is_recorded_group);
	buffer_add_char(text, '\'');
	if (options->time_slices) {
		buffer_add_text(text, " (time slices: ");
		buffer_add_name(text, options->time_slices);
		buffer_add_char(text, ')');
	}
	buffer_format(text, "\n# %s: %" PRIu64 "\n",
		      options->histogram.is_by_weight ? "Total weight " : "Event count (approx.)",
		      total.period);
	if (options->memory_order) {
		buffer_add_text(text, "# Sort order   : ");
		buffer_add_name(text, options->memory_order);
		buffer_add_char(text, '\n');
	}
	buffer_add_text(text, "#\n");
}

static bool reaches_limit(const struct section_printer *printer, const struct nested_row *nested)
{
	const struct histogram *histogram = printer->hierarchy.levels.items[nested->depth];
	size_t event = histogram->settings.ordering_event;

	return histogram_percent(histogram, event, nested->row->sums[event].of[SUM_CHILDREN]) >=
	       printer->options->percent_limit;
}

/* A row is never heavier than the one that it is within, so that one is shown if it is. */
static void choose_lines(struct section_printer *printer)
{
	size_t last_depth = printer->hierarchy.levels.count - 1;

	vector_for_each(nested, &printer->hierarchy.rows) {
		struct line line = { .nested = *nested, .has_gap = nested->depth < last_depth };

		if (!reaches_limit(printer, nested))
			continue;
		line.has_graph = report_graph_is_due(&printer->options->graph, printer->innermost,
						     nested->row);
		if (printer->lines.count &&
		    vector_last(&printer->lines)->nested.depth < nested->depth)
			vector_last(&printer->lines)->has_gap = false;
		vector_push(&printer->lines, line);
	}
}

static void run_job(void *context, size_t index, unsigned worker)
{
	struct section_printer *printer = context;
	struct print_job *job = &printer->jobs[index];
	/* Copies, as neighbours in the arrays would share cache lines between threads. */
	struct buffer text = job->text;
	struct call_tree tree = printer->trees[worker];

	text.size = 0;
	for (size_t i = job->first_line; i < job->end_line; i++) {
		const struct line *line = &printer->lines.items[i];

		report_layout_add_row(&printer->layout, &line->nested, &text);
		if (line->has_gap)
			report_layout_add_gap(&printer->layout, line->nested.depth + 1, &text);
		if (line->has_graph) {
			call_tree_plant(&tree, printer->innermost, line->nested.row);
			report_graph_print(&text, &printer->options->graph, &tree);
		}
	}
	job->text = text;
	printer->trees[worker] = tree;
}

/* A job ends with its first graph. Returns the line after it. */
static size_t plan_job(const struct section_printer *printer, struct print_job *job, size_t first)
{
	size_t end = first, most = MIN(printer->lines.count, first + PLAIN_LINES_PER_JOB);

	while (end < most && !printer->lines.items[end++].has_graph)
		continue;
	job->first_line = first;
	job->end_line = end;
	return end;
}

/* Returns the size of their text. */
static size_t write_jobs(const struct print_job *jobs, size_t count, struct output *out)
{
	size_t size = 0;

	for (size_t i = 0; i < count; i++) {
		output_write(out, jobs[i].text.data, jobs[i].text.size);
		size += jobs[i].text.size;
	}
	return size;
}

static void print_lines(struct section_printer *printer, unsigned threads, struct output *out)
{
	size_t most_jobs = (size_t)threads * JOBS_PER_THREAD, round_jobs = threads;

	printer->jobs = must_zalloc(most_jobs, sizeof(struct print_job));
	printer->trees = must_zalloc(threads, sizeof(struct call_tree));
	for (size_t next = 0; next < printer->lines.count && !out->write_errno;) {
		size_t count = 0;

		while (count < round_jobs && next < printer->lines.count)
			next = plan_job(printer, &printer->jobs[count++], next);
		parallel_for(threads, count, run_job, printer);
		round_jobs = write_jobs(printer->jobs, count, out) < SMALL_ROUND_BYTES
				     ? MIN(round_jobs * 2, most_jobs)
				     : MAX(round_jobs / 2, threads);
	}
	for (size_t i = 0; i < most_jobs; i++)
		buffer_free(&printer->jobs[i].text);
	for (size_t i = 0; i < threads; i++)
		call_tree_free(&printer->trees[i]);
	free(printer->jobs);
	free(printer->trees);
}

static void print_section(const struct profile *profile, const struct report_options *options,
			  const struct section *section, struct output *out)
{
	struct section_printer printer = { .options = options };
	struct histogram_settings settings = options->histogram;
	uint64_t since = clock_now();

	if (section->tallies.count < TALLIES_WORTH_THREADS)
		settings.threads = 1;
	settings.section = section;
	settings.first_event = section->first_event;
	settings.event_count = section->event_count;
	if (settings.ordering_event >= section->event_count)
		settings.ordering_event = 0;
	hierarchy_build(profile, &settings, options->is_nested, &printer.hierarchy);
	printer.innermost = *vector_last(&printer.hierarchy.levels);
	report_layout_init(&printer.layout, options, &printer.hierarchy);
	if (!options->table.is_quiet)
		add_heading(&out->text, options, printer.innermost, section);
	if (options->lists_blocks) {
		report_add_blocks(&out->text, profile, options, section);
		hierarchy_free(&printer.hierarchy);
		return;
	}
	if (!options->table.is_quiet)
		report_layout_add_titles(&printer.layout, &out->text);
	choose_lines(&printer);
	timing_charge(options->timing, PHASE_ROWS, &since);
	print_lines(&printer, settings.threads, out);
	buffer_add_text(&out->text, "\n\n");
	vector_free(&printer.lines);
	hierarchy_free(&printer.hierarchy);
}

static void add_preamble(struct buffer *text, const struct profile *profile,
			 const struct report_options *options)
{
	for (size_t i = 0; i < options->columns.count; i++) {
		if (report_omits_column(options, profile, options->columns.items[i]))
			column_add_implied(text, profile, options->columns.items[i]);
	}
	buffer_format(text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		      profile_lost_samples(profile));
}

/* Leaves out the keys that have no values for the section's events, such as another's fields. */
static void fit_keys(struct key_list *keys, const struct profile *profile,
		     const struct section *section)
{
	struct profile_event *const *events = profile->events.items + section->first_event;
	size_t kept = 0;

	for (size_t i = 0; i < keys->count; i++) {
		const struct sort_key *key = keys->items[i];
		bool fits = !key->is_for_event;

		for (size_t event = 0; !fits && event < section->event_count; event++)
			fits = key->is_for_event(key, events[event]->name);
		if (fits)
			keys->items[kept++] = key;
	}
	keys->count = kept;
}

void report_print(const struct profile *profile, const struct report_options *options,
		  struct output *out)
{
	struct sections sections = sections_find(profile, options->grouping, options->shows_empty);

	if (!options->table.is_quiet)
		add_preamble(&out->text, profile, options);
	vector_for_each(section, &sections.all) {
		struct report_options fitted = *options;

		fit_keys(&fitted.columns, profile, section);
		fit_keys(&fitted.histogram.keys, profile, section);
		print_section(profile, &fitted, section, out);
	}
	sections_free(&sections);
}
