/* What the user asks about waiting time. Zeroed means nothing. */
#pragma once

#include "base/thread_state.h"

/* The names of the events that the waits stage makes. Their periods are nanoseconds. */
#define OFF_CPU_EVENT "off-cpu"
#define WALL_EVENT "wall"

enum wait_view {
	WAITS_UNASKED,
	WAITS_OFF_CPU,
	WAITS_WALL,
};

struct wait_options {
	enum wait_view view; /* Its event replaces those of the recording. */
	bool follows;	     /* Open a wait up into what its waker did meanwhile. */
	bool names_wakers;   /* They are a column of the view. */
	bool is_declined;    /* Not even beside the recording's own events. */
	bool suggests_flags; /* If waits could be timed and are not, a note says so. */
	unsigned states;     /* A bit for each enum thread_state to keep; 0 keeps all. */
};
