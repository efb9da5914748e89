/* Which of a recording's events is exported. */
#pragma once

#include "pipeline/profile.h"

/* "cycles" also finds "cycles:P" or "cpu_core/cycles/", if it fits only one event. */
bool event_find(const struct recording_info *info, const char *name, const struct event **out,
		struct error *err);
/* The event of the other recording that counts the same, whatever its modifiers and source. */
bool event_find_twin(const struct event *event, const struct recording_info *own,
		     const struct recording_info *other, const struct event **out,
		     struct error *err);
/* The first event that has samples. A note says so if there were others. */
const struct event *event_choose(const struct profile *profile);
