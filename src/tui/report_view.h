/* The state of the report on the screen. */
#pragma once

#include "tui/browser.h"
#include "tui/code_view.h"
#include "tui/outline.h"
#include "tui/time_strip.h"

struct report_view {
	struct screen screen;
	const struct profile *profile; /* Of the selected stretch of time. */
	struct time_strip strip;
	struct browser_options options;
	struct sections sections;
	size_t section;
	char *filter; /* What options.histogram.name_part points to, if the user typed it. */
	bool thread_was_zoomed_last;

	struct outline outline;
	struct outline_place cursor, top;
	int shift;
	int widths[KEY_LIST_CAPACITY];		  /* In the order of options.columns. */
	unsigned parts_in_use[KEY_LIST_CAPACITY]; /* Likewise, of breakdowns. */
	struct code_view code;
};

/* Sums the profile up by the options. The cursor stays with its function if it can. */
void report_view_rebuild(struct report_view *view);
void report_view_measure(struct report_view *view);
void report_view_draw(struct report_view *view);
/* For the keys that change what is summed up, or how. Others do nothing. */
void report_view_change(struct report_view *view, int key);
/* Whether it is of the thread and the binary that are zoomed into. */
bool report_view_has_tally(const struct report_view *view, const struct tally *tally);
/* Undoes the latest zoom, or else the filter, or else the selection of a time. */
void report_view_zoom_out(struct report_view *view);
/* What the samples are: the events, and the zooms. */
void report_view_write_subject(const struct report_view *view, size_t first_member, size_t count,
			       struct pen *pen);

void flame_view_show(struct report_view *report);
