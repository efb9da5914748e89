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

	if (grouping == GROUP_ALL) {
		end = profile->events.count;
		while (end > first + 1 && events[end - 1]->is_dummy)
			end--;
		return (struct section){ .first_event = first,
					 .event_count = (uint32_t)end - first };
	}
	while (grouping != GROUP_NONE && end < profile->events.count &&
	       events[end]->leader == events[first])
		end++;
	return (struct section){ .first_event = first,
				 .event_count = (uint32_t)end - first,
				 .is_recorded_group = end > first + 1 };
}

struct sections sections_find(const struct profile *profile, enum grouping grouping,
			      bool with_empty)
{
	AUTO_FREE uint32_t *section_of_event = must_zalloc(profile->events.count, sizeof(uint32_t));
	struct sections sections = { 0 };
	size_t kept = 0;

	if (grouping == GROUP_ALL && has_recorded_group(profile))
		grouping = GROUP_AS_RECORDED;
	for (uint32_t event = 0; event < profile->events.count;) {
		struct section section = section_from(profile, event, grouping);

		while (event < section.first_event + section.event_count)
			section_of_event[event++] = (uint32_t)sections.all.count;
		vector_push(&sections.all, section);
	}
	for (uint32_t i = 0; sections.all.count && i < profile->tallies.count; i++) {
		struct section *section =
			&sections.all.items[section_of_event[profile->tallies.items[i].event]];

		vector_push(&section->tallies, i);
	}
	vector_for_each(section, &sections.all) {
		if (with_empty || section->tallies.count)
			sections.all.items[kept++] = *section;
	}
	sections.all.count = kept;
	return sections;
}

void sections_free(struct sections *sections)
{
	vector_for_each(section, &sections->all)
		vector_free(&section->tallies);
	vector_free(&sections->all);
}
