#include "profile/event_match.h"

bool events_overlap(const struct profile_event *a, const struct profile_event *b)
{
	return (a->counts_user && b->counts_user) || (a->counts_kernel && b->counts_kernel);
}

static bool is_same_kind(const struct profile_event *a, const struct profile_event *b)
{
	return a->scope == EVENT_GENERIC && a->type == b->type && a->code == b->code &&
	       events_overlap(a, b);
}

/* Of the first so many events. */
static size_t count_named(const struct profile *profile, const char *name, size_t end)
{
	size_t count = 0;

	for (size_t i = 0; i < end; i++)
		count += string_equals(profile->events.items[i]->name, name);
	return count;
}

const struct profile_event *event_match(const struct profile_event *event,
					const struct profile *own, const struct profile *other)
{
	/* Events of one name match in their order. */
	size_t rank = count_named(own, event->name, event->id);
	const struct profile_event *same_kind = NULL;

	vector_for_each(item, &other->events) {
		const struct profile_event *candidate = *item;

		if (string_equals(candidate->name, event->name) && rank-- == 0)
			return candidate;
		if (!same_kind && is_same_kind(event, candidate) &&
		    !count_named(own, candidate->name, own->events.count))
			same_kind = candidate;
	}
	return same_kind;
}
