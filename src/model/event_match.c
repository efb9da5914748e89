#include "model/event_match.h"

static bool both_count(const struct event *a, const struct event *b, enum attr_flag exclusion)
{
	return !attr_has(&a->attr, exclusion) && !attr_has(&b->attr, exclusion);
}

bool events_overlap(const struct event *a, const struct event *b)
{
	return both_count(a, b, ATTR_EXCLUDE_USER) || both_count(a, b, ATTR_EXCLUDE_KERNEL);
}

static bool is_same_kind(const struct event *a, const struct event *b)
{
	/* Other numbers mean different things on different machines. */
	bool is_generic = a->attr.type == EVENT_HARDWARE || a->attr.type == EVENT_SOFTWARE ||
			  a->attr.type == EVENT_HARDWARE_CACHE;

	return is_generic && a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
	       events_overlap(a, b);
}

/* Of the first so many events. */
static size_t count_named(const struct recording_info *info, const char *name, size_t end)
{
	size_t count = 0;

	for (size_t i = 0; i < end; i++)
		count += string_equals(info->events.items[i]->name, name);
	return count;
}

const struct event *event_match(const struct event *event, const struct recording_info *own,
				const struct recording_info *other)
{
	/* Events of one name match in their order. */
	size_t rank = count_named(own, event->name, event->index);
	const struct event *same_kind = NULL;

	vector_for_each(item, &other->events) {
		const struct event *candidate = *item;

		if (string_equals(candidate->name, event->name) && rank-- == 0)
			return candidate;
		if (!same_kind && is_same_kind(event, candidate) &&
		    !count_named(own, candidate->name, own->events.count))
			same_kind = candidate;
	}
	return same_kind;
}
