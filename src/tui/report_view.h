/* The state of the report on the screen. */
#pragma once

#include "tui/browser.h"
#include "tui/code_view.h"
#include "tui/outline.h"

struct report_view {
	struct screen screen;
	const struct profile *profile;
	struct browser_options options;
	struct sections sections;
	size_t section;
	char *filter; /* What options.histogram.name_part points to, if the user typed it. */
	bool thread_was_zoomed_last;

	struct outline outline;
	struct outline_place cursor, top;
	int shift;
	int widths[KEY_LIST_CAPACITY]; /* In the order of options.columns. */
	struct code_view code;
};

/* Sums the profile up by the options. The cursor stays with its function if it can. */
void report_view_rebuild(struct report_view *view);
void report_view_measure(struct report_view *view);
void report_view_draw(struct report_view *view);
/* For the keys that change what is summed up, or how. Others do nothing. */
void report_view_change(struct report_view *view, int key);
/* Undoes the latest zoom, or else the filter. */
void report_view_zoom_out(struct report_view *view);
/* What the samples are: the events, and the zooms. */
void report_view_write_subject(const struct report_view *view, size_t first_member, size_t count,
			       struct pen *pen);

void flame_view_show(struct report_view *report);
