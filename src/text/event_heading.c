#include "text/event_heading.h"

#include <inttypes.h>

#define THOUSAND 1000

void heading_add_samples(struct buffer *text, uint64_t samples, size_t event_count)
{
	const char *unit = " KMG";

	for (; samples > THOUSAND && unit[1]; unit++)
		samples /= THOUSAND;
	buffer_format(text, "Samples: %" PRIu64 "%c of event%s ", samples, *unit,
		      event_count > 1 ? "s" : "");
}

void heading_add_events(struct buffer *text, struct profile_event *const *events, size_t count,
			bool as_group)
{
	if (as_group) {
		buffer_add_name(text, events[0]->leader->group_name ?: "anon group");
		buffer_add_text(text, " { ");
	}
	for (size_t i = 0; i < count; i++) {
		buffer_add_text(text, i ? ", " : "");
		buffer_add_name(text, events[i]->name);
	}
	buffer_add_text(text, as_group ? " }" : "");
}
