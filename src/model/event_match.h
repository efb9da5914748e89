/* Which event of another recording an event is compared with. */
#pragma once

#include "perfdata/recording.h"

/* False for such as cycles:u and cycles:k, which never count the same thing. */
bool events_overlap(const struct event *a, const struct event *b);

/*
 * The event of the same name, or else one of the same kind that no other event of its recording is
 * named like. NULL if there is none.
 */
const struct event *event_match(const struct event *event, const struct recording_info *own,
				const struct recording_info *other);
