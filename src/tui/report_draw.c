/* Drawing the report. */
#include <inttypes.h>

#include "present/key_label.h"
#include "present/key_parts.h"
#include "tui/report_view.h"

#define GAP 2
#define INDENT 2
#define PERCENT_WIDTH 8
#define SAMPLES_WIDTH 9
#define PERIOD_WIDTH 13
/* Columns fit this many of the heaviest rows. */
#define MEASURED_ROWS 2000
/* A column that another follows gets at most this part of the screen. */
#define SCREEN_PARTS 5
/* But always this much, so that the commonest long label is whole. */
#define LEAST_ROOM ((int)sizeof("[kernel.kallsyms]") - 1)

static size_t event_count(const struct report_view *view)
{
	return view->sections.all.items[view->section].event_count;
}

static int figure_width(const struct sort_key *key)
{
	int width = key->sum == SUM_PERIOD    ? PERIOD_WIDTH
		    : key->sum == SUM_SAMPLES ? SAMPLES_WIDTH
					      : PERCENT_WIDTH;

	return MAX(width, (int)strlen(key_title(key).text));
}

void report_view_measure(struct report_view *view)
{
	const struct outline *outline = &view->outline;

	for (size_t i = 0; i < view->options.columns.count; i++) {
		const struct sort_key *key = view->options.columns.items[i];
		int width = (int)strlen(key_title(key).text);

		for (size_t n = 0;
		     !key_is_sum(key) && n < MIN(outline->entries.count, MEASURED_ROWS); n++) {
			const struct outline_entry *entry = &outline->entries.items[n];
			const struct key_value *value = histogram_value(
				outline_histogram(outline, entry), entry->nested.row, key);
			int needed = value ? text_width(&view->screen, value->label) : 0;

			width = MAX(width, needed);
		}
		view->widths[i] =
			key_is_sum(key) ? figure_width(key) * (int)event_count(view) : width;
		if (key->type == VALUE_BREAKDOWN) {
			view->parts_in_use[i] = breakdown_parts_in_use(
				*vector_last(&outline->hierarchy.levels), key);
			view->widths[i] = (int)breakdown_width(view->parts_in_use[i]);
		}
	}
}

static bool is_function_key(const struct sort_key *key)
{
	return key->type == VALUE_FUNCTION || key->type == VALUE_FUNCTION_NAME;
}

static void write_last_label(struct pen *pen, const struct sort_key *key, const char *label)
{
	if (is_function_key(key))
		pen_write_name(pen, label);
	else
		pen_write(pen, label);
}

static void write_label(const struct report_view *view, struct pen *pen, size_t column,
			const char *label)
{
	const struct sort_key *key = view->options.columns.items[column];
	int most = MAX(view->screen.width * (1 + is_function_key(key)) / SCREEN_PARTS,
		       MAX(LEAST_ROOM, (int)strlen(key_title(key).text)));

	if (column + 1 == view->options.columns.count)
		write_last_label(pen, key, label);
	else if (is_function_key(key))
		pen_write_name_cell(pen, label, MIN(view->widths[column], most));
	else
		pen_write_cell(pen, label, MIN(view->widths[column], most));
	pen_skip(pen, GAP);
}

static void write_sums(struct pen *pen, const struct histogram *histogram, const struct row *row,
		       const struct sort_key *key)
{
	for (size_t event = 0; event < histogram->settings.event_count; event++) {
		uint64_t sum = row->sums[event].of[key->sum];
		double percent = histogram_share(histogram, event, row, key->sum);

		if (key->type != VALUE_SHARE) {
			pen_format(pen, "%*" PRIu64, figure_width(key), sum);
		} else {
			pen_set_heat(pen, percent);
			pen_format(pen, "%*.2f%%", figure_width(key) - 1, percent);
			pen_set_style(pen, STYLE_PLAIN);
		}
	}
	pen_skip(pen, GAP);
}

static void write_parts(const struct report_view *view, struct pen *pen, size_t column,
			const struct histogram *histogram, const struct row *row)
{
	const struct sort_key *key = view->options.columns.items[column];
	AUTO_BUFFER struct buffer text = { 0 };

	if (key->type == VALUE_BREAKDOWN)
		breakdown_add_shares(&text, histogram, row, key, view->parts_in_use[column]);
	else
		mean_add_values(&text, histogram, row, key, (size_t)figure_width(key) - 1);
	pen_write(pen, buffer_string(&text));
	pen_skip(pen, GAP);
}

static const char *fold_mark(bool can_fold, bool is_unfolded)
{
	return !can_fold ? "  " : is_unfolded ? "- " : "+ ";
}

static void write_row(const struct report_view *view, struct pen *pen,
		      const struct outline_entry *entry)
{
	const struct histogram *histogram = outline_histogram(&view->outline, entry);
	const struct key_list *columns = &view->options.columns;
	const struct row *row = entry->nested.row;
	size_t last_key = histogram->split_keys.count - 1;
	bool is_nested = view->outline.hierarchy.levels.count > 1;

	pen_skip(pen, INDENT * (int)entry->nested.depth);
	pen_write(pen, fold_mark(outline_can_fold(&view->outline, entry), entry->fold != FOLDED));
	for (size_t i = 0; i < columns->count; i++) {
		if (columns->items[i]->parts)
			write_parts(view, pen, i, histogram, row);
		else if (key_is_sum(columns->items[i]))
			write_sums(pen, histogram, row, columns->items[i]);
		else if (!is_nested)
			write_label(view, pen, i,
				    histogram_value(histogram, row, columns->items[i])->label);
	}
	if (is_nested)
		write_last_label(pen, histogram->split_keys.items[last_key],
				 row->values[last_key]->label);
}

static void write_branch_cost(const struct report_view *view, struct pen *pen,
			      const struct outline_entry *entry, const struct graph_line *line)
{
	const struct call_node *node = line->node;
	double percent =
		histogram_percent(outline_histogram(&view->outline, entry), 0, node->period);

	if (view->options.is_graph_relative && line->parent->period)
		percent = 100 * (double)node->period / (double)line->parent->period;
	pen_set_heat(pen, percent);
	if (view->options.graph_unit == COST_PERCENT)
		pen_format(pen, "%.2f%% ", percent);
	else
		pen_format(pen, "%" PRIu64 " ",
			   view->options.graph_unit == COST_SAMPLES ? node->samples : node->period);
	pen_set_style(pen, STYLE_PLAIN);
}

/* Deep graphs lose hidden_depth levels of indentation, so that the selected line stays in view. */
static void write_line(struct report_view *view, struct pen *pen, struct outline_place place,
		       int hidden_depth)
{
	const struct outline_entry *entry = view->outline.shown.items[place.entry];
	const struct graph_line *line = outline_graph_line(&view->outline, place);
	AUTO_BUFFER struct buffer label = { 0 };

	if (!line) {
		write_row(view, pen, entry);
		return;
	}
	pen_skip(pen,
		 INDENT * (1 + (int)entry->nested.depth + MAX((int)line->depth - hidden_depth, 0)));
	pen_write(pen, fold_mark(line->can_fold, line->is_unfolded));
	if (!line->site)
		write_branch_cost(view, pen, entry, line);
	pen_write_name(pen, site_label(call_tree_site(entry->tree, line->node, line->site),
				       &view->options.histogram, &label));
}

void report_view_write_subject(const struct report_view *view, size_t first_member, size_t count,
			       struct pen *pen)
{
	const struct histogram_settings *settings = &view->options.histogram;
	size_t first = settings->first_event + first_member;

	for (size_t i = 0; i < count; i++)
		pen_format(pen, "%s%s", i ? ", " : "'",
			   view->profile->events.items[first + i]->name);
	pen_write(pen, "'");
	if (view->sections.all.count > 1)
		pen_format(pen, " (%zu of %zu)", view->section + 1, view->sections.all.count);
	if (view->profile->recordings.count > 1)
		pen_format(pen, " in %zu recordings", view->profile->recordings.count);
	if (settings->zoom_thread)
		pen_format(pen, ", Thread: %s(%" PRId32 ")", settings->zoom_thread->comm,
			   settings->zoom_thread->tid);
	if (settings->zoom_thread && view->profile->hosts.count > 1)
		pen_format(pen, " on %s", host_name(settings->zoom_thread->host));
	if (settings->zoom_binary)
		pen_format(pen, ", DSO: %s", settings->zoom_binary->name);
}

static void draw_title(struct report_view *view)
{
	const struct histogram_settings *settings = &view->options.histogram;
	const struct total *totals = view->outline.hierarchy.levels.items[0]->paths.totals;
	struct pen pen = pen_at(&view->screen, 0, STYLE_BAR);
	struct total all = { 0 };

	for (size_t i = 0; i < event_count(view); i++) {
		all.samples += totals[i].samples;
		all.period += totals[i].period;
	}
	pen_format(&pen, "Samples: %" PRIu64 " of event%s ", all.samples,
		   event_count(view) > 1 ? "s" : "");
	report_view_write_subject(view, 0, settings->event_count, &pen);
	if (settings->name_part)
		pen_format(&pen, ", Filter: %s", settings->name_part);
	pen_format(&pen, ", %s: %" PRIu64,
		   settings->is_by_weight ? "Total weight" : "Event count (approx.)", all.period);
	pen_finish_row(&pen);
}

static void draw_headings(struct report_view *view)
{
	const struct key_list *columns = &view->options.columns;
	const struct histogram *innermost = *vector_last(&view->outline.hierarchy.levels);
	bool is_nested = view->outline.hierarchy.levels.count > 1;
	struct pen pen = pen_at(&view->screen, 1, STYLE_HEADING);

	pen.column = -view->shift;
	pen_write(&pen, fold_mark(false, false));
	for (size_t i = 0; i < columns->count; i++) {
		const struct sort_key *key = columns->items[i];
		bool is_self = key->sum == SUM_OVERHEAD && view->options.histogram.children;
		AUTO_BUFFER struct buffer title = { 0 };

		if (key->type == VALUE_BREAKDOWN)
			breakdown_add_titles(&title, key, view->parts_in_use[i]);
		else
			buffer_add_text(&title, is_self ? "Self" : key->title);
		if (key_is_sum(key))
			pen_format(&pen, "%*s%*s", view->widths[i], buffer_string(&title), GAP, "");
		else if (!is_nested)
			write_label(view, &pen, i, key_title(key).text);
	}
	for (size_t i = 0; is_nested && i < innermost->split_keys.count; i++)
		pen_format(&pen, "%s%s", i ? " / " : "",
			   key_title(innermost->split_keys.items[i]).text);
	pen_finish_row(&pen);
}

static bool is_before(struct outline_place a, struct outline_place b)
{
	return a.entry != b.entry ? a.entry < b.entry : a.line < b.line;
}

/* The top is at most a page above the cursor, and leaves no blank lines while there are others. */
static void scroll_to_cursor(struct report_view *view)
{
	ptrdiff_t page = (ptrdiff_t)page_height(&view->screen) - 1;
	struct outline_place highest = view->cursor, bottom;

	outline_move(&view->outline, &highest, -page);
	if (is_before(view->cursor, view->top))
		view->top = view->cursor;
	else if (is_before(view->top, highest))
		view->top = highest;
	bottom = view->top;
	outline_move(&view->outline, &view->top,
		     (ptrdiff_t)outline_move(&view->outline, &bottom, page) - page);
}

static void draw_lines(struct report_view *view)
{
	const struct graph_line *selected = outline_graph_line(&view->outline, view->cursor);
	int hidden_depth =
		selected ? MAX((int)selected->depth - view->screen.width / 2 / INDENT, 0) : 0;
	struct outline_place place;

	scroll_to_cursor(view);
	place = view->top;
	for (size_t i = 0; i < page_height(&view->screen); i++) {
		bool is_selected =
			place.entry == view->cursor.entry && place.line == view->cursor.line;
		struct pen pen = pen_for_item(&view->screen, FIRST_ITEM_ROW + (int)i, is_selected,
					      view->shift);

		write_line(view, &pen, place, hidden_depth);
		pen_finish_row(&pen);
		if (!outline_move(&view->outline, &place, 1))
			break;
	}
}

void report_view_draw(struct report_view *view)
{
	screen_clear(&view->screen);
	time_strip_draw(view);
	draw_title(view);
	draw_headings(view);
	if (view->outline.shown.count) {
		draw_lines(view);
	} else {
		struct pen pen = pen_at(&view->screen, FIRST_ITEM_ROW, STYLE_PLAIN);

		pen_write(
			&pen,
			"  No row is selected. Left undoes a zoom or a filter; L sets the limit.");
	}
	draw_status(
		&view->screen,
		"h help  + unfold  a annotate  / filter  d t zoom  s sort  f flame graph  q quit");
}
