#include "model/report/sections.h"

static bool has_recorded_group(const struct profile *profile)
{
	vector_for_each(event, &profile->events) {
		if ((*event)->leader != *event)
			return true;
	}
	return false;
}

static struct section section_from(const struct profile *profile, uint32_t first,
				   enum grouping grouping)
{
	struct profile_event *const *events = profile->events.items;
	size_t end = first + 1;

	if (grouping == GROUP_ALL && !has_recorded_group(profile)) {
		end = profile->events.count;
		while (end > first + 1 && events[end - 1]->is_dummy)
			end--;
		return (struct section){ first, (uint32_t)end - first, false };
	}
	while (grouping != GROUP_NONE && end < profile->events.count &&
	       events[end]->leader == events[first])
		end++;
	return (struct section){ first, (uint32_t)end - first, end > first + 1 };
}

struct sections sections_find(const struct profile *profile, enum grouping grouping)
{
	AUTO_FREE bool *has_samples = must_zalloc(profile->events.count, sizeof(bool));
	struct sections sections = { 0 };

	vector_for_each(tally, &profile->tallies)
		has_samples[tally->event] = true;
	for (uint32_t first = 0; first < profile->events.count;) {
		struct section section = section_from(profile, first, grouping);

		if (memchr(has_samples + first, true, section.event_count))
			vector_push(&sections.all, section);
		first += section.event_count;
	}
	return sections;
}
