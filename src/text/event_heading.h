/* What the headings of `report` and `annotate` say of their samples and events. */
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

/* "Samples: 12K of events " */
void heading_add_samples(struct buffer *text, uint64_t samples, size_t event_count);
/* "a, b", or "group { a, b }". */
void heading_add_events(struct buffer *text, struct profile_event *const *events, size_t count,
			bool as_group);
