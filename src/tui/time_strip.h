/* The strip of activity over time under the report and the flame graph, and its selected stretch.
 */
#pragma once

#include "model/excerpt.h"

struct report_view;

struct time_strip {
	struct annotator *whole; /* With the profile of all samples. */
	struct time_span shown;
	struct time_span selected; /* Empty if the report is of all samples. */
	/* Of the selected stretch, or NULL. The view's profile and annotator are then these. */
	struct profile *excerpt;
	struct annotator *annotator;
	VECTOR(double) activity; /* By column. It is emptied to have it added up again. */
};

#define TIME_STRIP_HELP \
	"[  ]             Select a stretch of time; the one before or after it", \
		",  .  {  }       Move the stretch by one column; halve or double it", \
		"z  Z  w          Zoom the strip to the stretch, or out; select all time"

struct time_strip time_strip_make(struct annotator *whole);
void time_strip_free(struct time_strip *strip);
/* Takes its rows from the page, so it is drawn first. A low screen has no strip. */
void time_strip_draw(struct report_view *view);
/* Goes back to all samples. */
void time_strip_clear(struct report_view *view);
/* False if the key is not one of the strip's. It rebuilds the report if the stretch changes. */
bool time_strip_handle_key(struct report_view *view, int key);
