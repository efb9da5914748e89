/* Which event of another profile an event is compared with. */
#pragma once

#include "profile/profile.h"

/* False for such as cycles:u and cycles:k, which never count the same thing. */
bool events_overlap(const struct profile_event *a, const struct profile_event *b);

/*
 * The event of the same name, or else one of the same kind that no other event of its profile is
 * named like. NULL if there is none.
 */
const struct profile_event *event_match(const struct profile_event *event,
					const struct profile *own, const struct profile *other);
