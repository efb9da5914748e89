#include "perfdata/branch_stack.h"

#include "base/strings.h"
#include "perfdata/format.h"

bool event_has_every_branch(const struct event *event)
{
	uint64_t options = event->attr.branch_sample_type;

	return (event->attr.sample_type & SAMPLE_BRANCH_STACK) &&
	       ((options & BRANCH_ANY) || !(options & BRANCH_CHOSEN_KINDS));
}

bool events_record_branches_with(const struct recording_info *info, enum branch_option option)
{
	vector_for_each(event, &info->events) {
		if (((*event)->attr.sample_type & SAMPLE_BRANCH_STACK) &&
		    ((*event)->attr.branch_sample_type & option))
			return true;
	}
	return false;
}

/* Steps c past one list of names and values. */
static uint64_t find_capability(struct cursor *c, const char *wanted)
{
	uint64_t found = 0;

	for (uint32_t left = cursor_u32(c); left && cursor_left(c); left--) {
		const char *name = cursor_sized_string(c), *value = cursor_sized_string(c);
		uint64_t number;

		if (string_equals(name, wanted) && string_to_number(value, &number))
			found = number;
	}
	return found;
}

uint64_t recording_cpu_capability(const struct recording_info *info, const char *name)
{
	bool swap = info->events.count && info->events.items[0]->swap;
	struct cursor c = cursor_over(info->features[FEATURE_CPU_PMU_CAPABILITIES], swap);
	uint64_t found = find_capability(&c, name);

	/* A CPU with two kinds of cores has a list for each, which its name follows. */
	c = cursor_over(info->features[FEATURE_PMU_CAPABILITIES], swap);
	for (uint32_t left = cursor_u32(&c); left && !found && cursor_left(&c); left--) {
		found = find_capability(&c, name);
		cursor_sized_string(&c);
	}
	return found;
}
