/* How a report divides a profile's events: each section is one histogram. */
#pragma once

#include "profile/profile.h"

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_NONE,
	GROUP_ALL, /* All events together, if no group was recorded. */
};

struct section {
	uint32_t first_event, event_count;
	bool is_recorded_group;
	VECTOR(uint32_t) tallies; /* The ids of its events' tallies, in order. */
};

struct sections {
	VECTOR(struct section) all;
};

/* Those that have samples. */
struct sections sections_find(const struct profile *profile, enum grouping grouping,
			      bool with_empty);
void sections_free(struct sections *sections);
