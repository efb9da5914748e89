/* The report's samples as a flame graph, with its root at the top. */
#include "model/flame.h"
#include "present/key_label.h"
#include "present/label_place.h"
#include "tui/report_view.h"

struct flame_view {
	struct report_view *report;
	struct screen *screen;
	struct flame *flame;
	uint32_t zoomed, selected; /* The selected node is the zoomed one, or below it. */
	uint32_t top_depth;
	size_t member; /* Of the events that the report shows side by side. */
	bool is_reversed;
	char *sought;
};

static const char *const help[] = {
	"Up  Down         The frame above; the widest frame below",
	"Left  Right      The neighbours at this depth",
	"PgUp PgDn Home   Further up or down; the root",
	"Enter            Zoom into the selected frame",
	"Esc  Backspace   Zoom out",
	"a                Annotate the selected function",
	"o                Start from the callers, or from the sampled functions",
	"I                Show or hide inlined functions",
	TIME_STRIP_HELP,
	"Tab  Shift-Tab   The next and previous event",
	"/                Mark the frames whose name contains a text",
	"q  f             Back to the report",
};

static const struct flame_node *node_at(const struct flame_view *view, uint32_t index)
{
	return &view->flame->nodes.items[index];
}

static bool is_zoomed_into(const void *context, const struct tally *tally)
{
	return report_view_has_tally(context, tally);
}

static void rebuild(struct flame_view *view)
{
	const struct histogram_settings *settings = &view->report->options.histogram;
	struct flame_options options = {
		.event = settings->first_event + view->member,
		.is_reversed = view->is_reversed,
		.hides_inlined = !settings->inlines,
		.accepts = is_zoomed_into,
		.context = view->report,
	};

	flame_free(view->flame);
	view->flame = flame_build(view->report->profile, &options);
	view->zoomed = view->selected = FLAME_ROOT;
}

/* Graphs of one profile's excerpts number their labels alike, so the zoom can be found again. */
static void rebuild_keeping_zoom(struct flame_view *view)
{
	VECTOR(uint32_t) labels = { 0 };

	for (uint32_t i = view->zoomed; i != FLAME_ROOT; i = node_at(view, i)->parent)
		vector_push(&labels, node_at(view, i)->label->id);
	rebuild(view);
	for (size_t left = labels.count; left--;) {
		uint32_t child = node_at(view, view->zoomed)->first_child;

		while (child != FLAME_ROOT && node_at(view, child)->label->id != labels.items[left])
			child = node_at(view, child)->next_sibling;
		if (child == FLAME_ROOT)
			break;
		view->zoomed = view->selected = child;
	}
	vector_free(&labels);
}

/* A graph has one event, so the members of a group take turns. */
static void switch_event(struct flame_view *view, int key)
{
	const struct histogram_settings *settings = &view->report->options.histogram;
	bool is_forward = key == PRESS_TAB;

	if (is_forward ? view->member + 1 < settings->event_count : view->member > 0) {
		view->member = is_forward ? view->member + 1 : view->member - 1;
	} else {
		if (view->report->sections.all.count > 1 || settings->event_count == 1)
			report_view_change(view->report, key);
		view->member = is_forward ? 0 : settings->event_count - 1;
	}
	rebuild(view);
}

static int column_of(const struct flame_view *view, uint64_t weight)
{
	const struct flame_node *zoomed = node_at(view, view->zoomed);

	return zoomed->total ? (int)((double)(weight - zoomed->start) / (double)zoomed->total *
					     view->screen->width +
				     0.5)
			     : 0;
}

static int width_of(const struct flame_view *view, uint32_t index)
{
	const struct flame_node *node = node_at(view, index);

	return column_of(view, node->start + node->total) - column_of(view, node->start);
}

/* The next node below the zoomed one that is wide enough to see, or FLAME_ROOT. */
static uint32_t next_visible(const struct flame_view *view, uint32_t index)
{
	uint32_t depth = node_at(view, view->zoomed)->depth;

	index = flame_next(view->flame, index, true);
	while (node_at(view, index)->depth > depth && !width_of(view, index))
		index = flame_next(view->flame, index, false);
	return node_at(view, index)->depth > depth ? index : FLAME_ROOT;
}

static enum style style_of(const struct flame_view *view, uint32_t index)
{
	const struct label *label = node_at(view, index)->label;
	enum thread_state wait = flame_main_wait(view->flame, index);

	if (index == view->selected)
		return STYLE_SELECTED;
	if (view->sought && view->sought[0] && strstr(label->name, view->sought))
		return STYLE_MATCH;
	if (thread_state_is_off_cpu(wait))
		return wait == THREAD_RUNNABLE		? STYLE_FLAME_RUNNABLE
		       : wait == THREAD_UNINTERRUPTIBLE ? STYLE_FLAME_UNINTERRUPTIBLE
							: STYLE_FLAME_ASLEEP;
	return label->kind == LABEL_USER      ? STYLE_FLAME_USER
	       : label->kind == LABEL_INLINED ? STYLE_FLAME_INLINED
	       : label->kind == LABEL_KERNEL  ? STYLE_FLAME_KERNEL
					      : STYLE_FLAME_OTHER;
}

static void draw_frame(const struct flame_view *view, uint32_t index, int column, int width)
{
	const struct flame_node *node = node_at(view, index);
	uint32_t row = node->depth - view->top_depth;
	struct pen pen;

	if (node->depth < view->top_depth || row >= page_height(view->screen))
		return;
	pen = pen_at(view->screen, FIRST_ITEM_ROW + (int)row, style_of(view, index));
	pen.column = column;
	pen_write(&pen, view->screen->is_utf8 ? "▏" : "|");
	pen_write_name_cell(&pen, node->label->name, width - 1);
}

static void draw_headings(const struct flame_view *view)
{
	const struct flame_node *node = node_at(view, view->selected);
	double whole = (double)MAX(node_at(view, FLAME_ROOT)->total, 1);
	AUTO_FREE char *place = label_place(node->label);
	struct pen pen = pen_at(view->screen, 0, STYLE_BAR);

	pen_write(&pen, view->is_reversed ? "Reversed flame graph of " : "Flame graph of ");
	report_view_write_subject(view->report, view->member, 1, &pen);
	pen_finish_row(&pen);
	pen = pen_at(view->screen, 1, STYLE_PLAIN);
	pen_format(&pen, "%6.2f%% (%.2f%% ends here)  %s%s", 100 * (double)node->total / whole,
		   100 * (double)node->self / whole, node->label->name,
		   node->label->kind == LABEL_INLINED ? INLINED_MARK : "");
	if (*place)
		pen_format(&pen, "  %s", place);
	if (flame_main_wait(view->flame, view->selected))
		pen_format(&pen, "  mostly %s",
			   thread_state_name(flame_main_wait(view->flame, view->selected)));
}

static void draw(struct flame_view *view)
{
	uint32_t depth, height;

	screen_clear(view->screen);
	time_strip_draw(view->report);
	if (view->selected != view->zoomed && !width_of(view, view->selected))
		view->zoomed = node_at(view, view->selected)->parent;
	if (!width_of(view, view->selected))
		view->zoomed = view->selected;
	/* The selection stays in the upper half, to show what it leads to. */
	depth = node_at(view, view->selected)->depth;
	height = (uint32_t)page_height(view->screen);
	view->top_depth = MAX(MIN(view->top_depth, depth), depth - MIN(depth, height / 2));

	draw_headings(view);
	for (uint32_t i = view->zoomed; i != FLAME_ROOT; i = node_at(view, i)->parent)
		draw_frame(view, i, 0, view->screen->width);
	draw_frame(view, FLAME_ROOT, 0, view->screen->width);
	for (uint32_t i = next_visible(view, view->zoomed); i != FLAME_ROOT;
	     i = next_visible(view, i))
		draw_frame(view, i, column_of(view, node_at(view, i)->start), width_of(view, i));
	draw_status(view->screen,
		    "h help  arrows move  Enter zoom  Esc zoom out  a annotate  o reverse  q back");
}

static uint32_t widest_child(const struct flame_view *view, uint32_t parent)
{
	uint32_t widest = node_at(view, parent)->first_child;

	for (uint32_t i = widest; i != FLAME_ROOT; i = node_at(view, i)->next_sibling) {
		if (node_at(view, i)->total > node_at(view, widest)->total)
			widest = i;
	}
	return widest;
}

static void move_vertically(struct flame_view *view, ptrdiff_t distance)
{
	for (; distance < 0 && view->selected != FLAME_ROOT; distance++) {
		if (view->zoomed == view->selected)
			view->zoomed = node_at(view, view->zoomed)->parent;
		view->selected = node_at(view, view->selected)->parent;
	}
	/* Only the first step may go to a frame that it takes a zoom to see. */
	for (ptrdiff_t i = 0; i < distance; i++) {
		uint32_t child = widest_child(view, view->selected);

		if (child == FLAME_ROOT || (i && !width_of(view, child)))
			break;
		view->selected = child;
	}
}

static void move_sideways(struct flame_view *view, bool is_rightward)
{
	const struct flame_node *from = node_at(view, view->selected);

	for (uint32_t i = next_visible(view, view->zoomed); i != FLAME_ROOT;
	     i = next_visible(view, i)) {
		const struct flame_node *node = node_at(view, i);

		if (node->depth != from->depth || node == from ||
		    (node->start > from->start) != is_rightward)
			continue;
		view->selected = i;
		if (is_rightward)
			return;
	}
}

/* An inlined frame stands for the real function that it is in. */
static void annotate(struct flame_view *view)
{
	const struct flame_node *node = node_at(view, view->selected);
	const struct function *function;

	while (node->label->kind == LABEL_INLINED)
		node = node_at(view,
			       view->is_reversed
				       ? widest_child(view, (uint32_t)(node - node_at(view, 0)))
				       : node->parent);
	function = node->label->function;
	if (function && function->symbol)
		code_view_show_symbol(&view->report->code, function->symbol,
				      function->symbol->start);
	else
		screen_say(view->screen, "This frame is no known function");
}

static void handle_key(struct flame_view *view, int key)
{
	if (key == PRESS_LEFT || key == PRESS_RIGHT) {
		move_sideways(view, key == PRESS_RIGHT);
	} else if (key == PRESS_ENTER) {
		view->zoomed = view->selected;
	} else if (key == PRESS_ESCAPE || key == PRESS_BACKSPACE) {
		view->selected = view->zoomed;
		view->zoomed = FLAME_ROOT;
	} else if (key == 'a') {
		annotate(view);
	} else if (key == 'o') {
		view->is_reversed = !view->is_reversed;
		rebuild(view);
	} else if (key == PRESS_TAB || key == PRESS_BACK_TAB) {
		switch_event(view, key);
	} else if (key == 'I') {
		report_view_change(view->report, key);
		rebuild(view);
	} else if (key == '/') {
		free(view->sought);
		view->sought = dialog_ask(view->screen, "Mark frames whose name contains");
	} else if (time_strip_handle_key(view->report, key)) {
		rebuild_keeping_zoom(view);
	} else if (key_asks_help(key)) {
		dialog_help(view->screen, help, ARRAY_SIZE(help));
	} else {
		move_vertically(view, key_distance(view->screen, key));
	}
}

void flame_view_show(struct report_view *report)
{
	struct flame_view view = { .report = report,
				   .member = report->options.histogram.ordering_event,
				   .screen = &report->screen };

	rebuild(&view);
	for (int key = PRESS_NOTHING; !key_leaves(key) && key != 'f';
	     key = screen_read_key(view.screen)) {
		handle_key(&view, key);
		draw(&view);
	}
	flame_free(view.flame);
	free(view.sought);
}
