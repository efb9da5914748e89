#include "tui/time_strip.h"

#include <inttypes.h>

#include "base/clock.h"
#include "tui/report_view.h"

#define STRIP_ROWS 2
#define LOWEST_SCREEN 16
#define FIRST_STRETCH_PARTS 8 /* The first stretch is one of this many in the strip. */
#define BAR_LEVELS 8

struct time_strip time_strip_make(struct annotator *whole)
{
	return (struct time_strip){ .whole = whole, .shown = excerpt_whole_span(whole->profile) };
}

void time_strip_free(struct time_strip *strip)
{
	annotator_free(strip->annotator);
	excerpt_free(strip->excerpt);
	vector_free(&strip->activity);
}

static uint64_t length_of(struct time_span span)
{
	return span.end - span.start;
}

static bool has_times(const struct time_strip *strip)
{
	return strip->whole->profile->timeline.count && profile_duration(strip->whole->profile);
}

static const struct profile_event *shown_event(const struct report_view *view)
{
	const struct histogram_settings *settings = &view->options.histogram;

	return view->profile->events.items[settings->first_event + settings->ordering_event];
}

/* Wall-clock time passes evenly, so its strip shows only the time on the CPU. */
static void add_up_activity(struct report_view *view)
{
	struct time_strip *strip = &view->strip;
	const struct profile *profile = strip->whole->profile;
	const struct profile_event *event = shown_event(view);
	AUTO_FREE bool *is_wanted = must_zalloc(profile->tallies.count, sizeof(bool));
	bool is_wall = event->is_thread_time && string_equals(event->name, WALL_EVENT);

	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];

		is_wanted[i] = tally->event == event->id && !tally->is_filtered &&
			       report_view_has_tally(view, tally) &&
			       (!is_wall || tally_state(profile, tally) == THREAD_RUNNING);
	}
	for (strip->activity.count = 0; strip->activity.count < (size_t)view->screen.width;)
		vector_add(&strip->activity);
	excerpt_add_activity(profile, strip->shown, is_wanted, strip->activity.items,
			     strip->activity.count);
}

/* Where a column starts. */
static uint64_t time_at(const struct time_strip *strip, size_t column)
{
	return strip->shown.start + (uint64_t)((double)length_of(strip->shown) * (double)column /
					       (double)strip->activity.count);
}

static void draw_bars(struct report_view *view, int row)
{
	const wchar_t *bars = view->screen.is_utf8 ? L" ▁▂▃▄▅▆▇█" : L" _.:-=+*#";
	const struct time_strip *strip = &view->strip;
	double highest = 1;

	vector_for_each(sum, &strip->activity)
		highest = MAX(highest, *sum);
	for (size_t i = 0; i < strip->activity.count; i++) {
		double sum = strip->activity.items[i];
		bool is_selected = time_at(strip, i) < strip->selected.end &&
				   time_at(strip, i + 1) > strip->selected.start;

		screen_put(&view->screen, row, (int)i,
			   bars[sum > 0 ? MAX((int)(BAR_LEVELS * sum / highest + 0.5), 1) : 0],
			   is_selected ? STYLE_MATCH : STYLE_SOURCE);
	}
}

static double in_seconds(uint64_t time)
{
	return (double)time / NANOSECONDS_PER_SECOND;
}

/* --time includes a sample at its end, while it cuts a wait there. The caller frees the result. */
static char *describe_stretch(const struct report_view *view)
{
	struct time_span selected = view->strip.selected;
	uint64_t origin = view->profile->hosts.items[0]->first_time;
	uint64_t first = origin + selected.start,
		 last = origin + selected.end - !shown_event(view)->is_thread_time;

	if (!length_of(selected))
		return must_strdup("[ ] select a stretch of time");
	if (view->profile->hosts.count > 1)
		return must_format("%.3f s to %.3f s after each host's start",
				   in_seconds(selected.start), in_seconds(selected.end));
	return must_format("--time %" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64,
			   first / NANOSECONDS_PER_SECOND, first % NANOSECONDS_PER_SECOND,
			   last / NANOSECONDS_PER_SECOND, last % NANOSECONDS_PER_SECOND);
}

static void draw_ruler(struct report_view *view, int row)
{
	AUTO_FREE char *middle = describe_stretch(view);
	AUTO_FREE char *end = must_format("%.3f s", in_seconds(view->strip.shown.end));
	struct pen pen = pen_at(&view->screen, row, STYLE_PLAIN);

	pen_format(&pen, "%.3f s ", in_seconds(view->strip.shown.start));
	pen_skip(&pen, MAX((pen.end - (int)strlen(middle)) / 2 - pen.column, 0));
	pen_write(&pen, middle);
	pen_skip(&pen, MAX(pen.end - (int)strlen(end) - pen.column, 1));
	pen_write(&pen, end);
}

void time_strip_draw(struct report_view *view)
{
	int row = view->screen.height - 1 - STRIP_ROWS;

	if (!has_times(&view->strip) ||
	    (view->screen.height < LOWEST_SCREEN && !view->strip.excerpt))
		return;
	view->screen.footer_rows = STRIP_ROWS;
	if (view->strip.activity.count != (size_t)view->screen.width)
		add_up_activity(view);
	draw_bars(view, row);
	draw_ruler(view, row + 1);
}

static void select_stretch(struct report_view *view, struct time_span span)
{
	struct time_strip *strip = &view->strip;
	struct annotator *old_annotator = strip->annotator;
	struct profile *old_excerpt = strip->excerpt;

	strip->selected = span;
	strip->excerpt = length_of(span) ? excerpt_make(strip->whole->profile, span) : NULL;
	strip->annotator = strip->excerpt ? annotator_new(strip->excerpt, strip->whole->binaries,
							  &strip->whole->options)
					  : NULL;
	code_view_set_annotator(&view->code, strip->annotator ?: strip->whole);
	view->profile = view->code.annotator->profile;
	report_view_rebuild(view);
	annotator_free(old_annotator);
	excerpt_free(old_excerpt);
}

void time_strip_clear(struct report_view *view)
{
	if (!view->strip.excerpt)
		return;
	view->strip.shown = excerpt_whole_span(view->strip.whole->profile);
	select_stretch(view, (struct time_span){ 0 });
}

/* A span of this length, as near to the start as the recording lets it be. */
static struct time_span fit_span(const struct time_strip *strip, int64_t start, uint64_t length)
{
	uint64_t whole = excerpt_whole_span(strip->whole->profile).end;
	uint64_t kept = MAX(MIN(length, whole), 1),
		 from = MIN((uint64_t)MAX(start, 0), whole - kept);

	return (struct time_span){ from, from + kept };
}

/* The first key selects a stretch at the start of the strip, or if it goes back, at its end. */
static struct time_span changed_stretch(const struct report_view *view, int key)
{
	const struct time_strip *strip = &view->strip;
	uint64_t length = length_of(strip->selected),
		 part = length_of(strip->shown) / FIRST_STRETCH_PARTS;
	uint64_t column = length_of(strip->shown) / (uint64_t)MAX(view->screen.width, 1);
	int64_t start = (int64_t)strip->selected.start,
		distance = (int64_t)(key == '[' || key == ']' ? length : column);
	bool goes_back = key == '[' || key == ',';

	if (!length)
		return fit_span(strip,
				(int64_t)(goes_back ? strip->shown.end - part : strip->shown.start),
				part);
	if (key == '{' || key == '}')
		return fit_span(strip, start, key == '{' ? length / 2 : length * 2);
	return fit_span(strip, goes_back ? start - distance : start + distance, length);
}

/* The strip follows a stretch that leaves it. */
static void keep_in_sight(struct time_strip *strip, struct time_span span)
{
	uint64_t length = MAX(length_of(strip->shown), length_of(span));
	uint64_t earliest = span.end - MIN(span.end, length);

	strip->shown = fit_span(strip, (int64_t)MIN(MAX(strip->shown.start, earliest), span.start),
				length);
}

bool time_strip_handle_key(struct report_view *view, int key)
{
	struct time_strip *strip = &view->strip;

	if (key <= 0 || key >= PRESS_BACKSPACE || !strchr("[],.{}zZw", key))
		return false;
	if (!has_times(strip)) {
		screen_say(&view->screen,
			   view->profile->holds_branches
				   ? "Branches have no times; start with --no-branch-stack"
				   : "The samples have no times; record with -T");
	} else if (key == 'z' || key == 'Z') {
		strip->shown = key == 'z' && strip->excerpt
				       ? strip->selected
				       : excerpt_whole_span(strip->whole->profile);
		strip->activity.count = 0;
	} else if (key == 'w') {
		time_strip_clear(view);
	} else {
		struct time_span span = changed_stretch(view, key);

		keep_in_sight(strip, span);
		select_stretch(view, span);
	}
	return true;
}
