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
/* The first event that has samples. If there were others, a note says that `who` one
 * event, and that this one was `done`. */
const struct profile_event *event_choose(const struct profile *profile, const char *who,
					 const char *done, struct notes *notes);
