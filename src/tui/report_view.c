#include "tui/report_view.h"

static const char *const help[] = {
	"Up Down PgUp PgDn Space Home End   Move",
	"Right  Left      Scroll sideways; Left and Esc also undo a zoom or filter",
	"+                Unfold or fold one level of the call graph",
	"e  c             Unfold or fold all of the selected line; fold it",
	"E  C             Unfold everything; fold everything",
	"a                Annotate the selected function",
	"Enter  m         What can be done with the selected line",
	"/                Show only functions whose name contains a text",
	"d  t             Zoom into the selected binary or thread, or out again",
	TIME_STRIP_HELP,
	"Tab  Shift-Tab   The next and previous event",
	"s                Sort by other keys",
	"o                Call graphs from callers to callees, or the other way",
	"T                Charge callers with their callees' time (children), or not",
	"I                Show or hide inlined functions",
	"f                The flame graph",
	"n                Show or hide sample counts",
	"F                Shares of all samples, or of those zoomed into",
	"L                Hide rows below a percentage",
	"q                Leave",
};

void browser_require(struct profile_options *options)
{
	options->stacks = options->filtered_samples = true;
	options->detail = NAME_INLINES;
	options->timeline = !options->branches; /* It would have a row for each branch. */
	profile_options_add(options, dimension_cpu);
	profile_options_add(options, dimension_state);
	options->offers_waits = true;
	if (!options->branches)
		return;
	profile_options_add(options, dimension_mispredicted);
	profile_options_add(options, dimension_cycles);
	profile_options_add(options, dimension_abort);
	profile_options_add(options, dimension_in_transaction);
}

static void move_cursor(struct report_view *view, int key)
{
	ptrdiff_t distance = key_distance(&view->screen, key);

	if (key == PRESS_HOME) {
		view->cursor = (struct outline_place){ 0 };
	} else if (key == PRESS_END) {
		view->cursor = outline_last(&view->outline);
	} else {
		outline_move(&view->outline, &view->cursor, distance);
		if (distance < -1 || distance > 1)
			outline_move(&view->outline, &view->top, distance);
	}
}

static void fold(struct report_view *view, int key)
{
	struct outline *outline = &view->outline;

	if (key == 'E' || key == 'C') {
		outline_fold_all(outline, key == 'E' ? UNFOLDED_WHOLLY : FOLDED, &view->cursor);
		view->top = view->cursor;
	} else if (key == 'c') {
		view->cursor.line = 0;
		outline_toggle(outline, view->cursor, FOLDED);
	} else {
		outline_toggle(outline, view->cursor, key == 'e' ? UNFOLDED_WHOLLY : UNFOLDED);
	}
}

/* Gives the key of the chosen action. */
static int offer_actions(struct report_view *view)
{
	static const int keys[] = { 'a', 'e', 'd', 't', 'f' };
	const struct histogram_settings *settings = &view->options.histogram;
	const struct site *site = outline_site(&view->outline, view->cursor);
	const struct function *function = location_real_level(site->location)->function;
	const struct profile_binary *binary =
		settings->zoom_binary ? settings->zoom_binary : function->binary;
	const struct profile_task *task =
		settings->zoom_thread
			? settings->zoom_thread
			: view->outline.shown.items[view->cursor.entry]->nested.row->task;
	AUTO_FREE char *annotate =
		must_format("Annotate %s", function->name ? function->name : "[unknown]");
	AUTO_FREE char *zoom_binary =
		must_format("Zoom %s %s", settings->zoom_binary ? "out of" : "into", binary->name);
	AUTO_FREE char *zoom_thread =
		must_format("Zoom %s the thread %s(%d)", settings->zoom_thread ? "out of" : "into",
			    task->comm, (int)task->tid);
	const char *items[] = { annotate, "Unfold or fold the call graph", zoom_binary, zoom_thread,
				"Show the flame graph" };
	size_t chosen = dialog_choose(&view->screen, "Actions", items, ARRAY_SIZE(items), 0);

	return chosen == NO_CHOICE ? PRESS_NOTHING : keys[chosen];
}

static void handle_key(struct report_view *view, int key)
{
	bool has_rows = view->outline.shown.count;

	if (has_rows && (key == PRESS_ENTER || key == 'm'))
		key = offer_actions(view);
	if (shift_sideways(&view->shift, key))
		return;
	if (key_distance(&view->screen, key))
		move_cursor(view, key);
	else if (has_rows && (key == '+' || key == 'e' || key == 'c' || key == 'E' || key == 'C'))
		fold(view, key);
	else if (has_rows && key == 'a')
		code_view_show_location(&view->code,
					outline_site(&view->outline, view->cursor)->location);
	else if (key == 'f')
		flame_view_show(view);
	else if (key_asks_help(key))
		dialog_help(&view->screen, help, ARRAY_SIZE(help));
	else if (key == PRESS_LEFT || key == PRESS_ESCAPE)
		report_view_zoom_out(view);
	else if (!time_strip_handle_key(view, key))
		report_view_change(view, key);
}

bool browser_show_report(struct annotator *annotator, const struct browser_options *options,
			 struct error *err)
{
	struct report_view view = {
		.profile = annotator->profile,
		.strip = time_strip_make(annotator),
		.options = *options,
		.code = { .screen = &view.screen,
			  .annotator = annotator,
			  .settings.style = options->listing },
	};

	if (!screen_open(&view.screen, err))
		return false;
	view.sections = sections_find(view.profile, options->grouping, false);
	report_view_rebuild(&view);
	for (int key = PRESS_NOTHING; !key_leaves(key); key = screen_read_key(&view.screen)) {
		handle_key(&view, key);
		report_view_draw(&view);
	}
	screen_close(&view.screen);
	outline_free(&view.outline);
	code_view_free(&view.code);
	time_strip_free(&view.strip);
	sections_free(&view.sections);
	free(view.filter);
	return true;
}
