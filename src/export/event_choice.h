/* Which of a profile's events is exported. */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "profile/profile.h"

/* "cycles" also finds "cycles:P" or "cpu_core/cycles/", if it fits only one event. */
bool event_find(const struct profile *profile, const char *name, const struct profile_event **out,
		struct error *err);
/* The event of the other profile that counts the same, whatever its modifiers and source. */
bool event_find_twin(const struct profile_event *event, const struct profile *own,
		     const struct profile *other, const struct profile_event **out,
		     struct error *err);
/* The first event that has samples. A note says so if there were others. */
const struct profile_event *event_choose(const struct profile *profile, struct notes *notes);
