#include "model/report/branch_history.h"

/* How many sites of a path a location becomes. */
static uint32_t count_sites(const struct histogram_settings *settings,
			    const struct location *location)
{
	if (settings->hides_unnamed && !location_real_level(location)->function->name)
		return 0;
	return settings->inlines ? location->level_count : 1;
}

/* Of the functions that are inlined at a branch's end, the first that is shown gets the branch. */
static void add_tally(const struct path_table *paths, uint32_t tally, uint32_t first,
		      uint32_t count, struct site_branches *entries)
{
	const struct profile *profile = paths->values.profile;
	const struct histogram_settings *settings = paths->values.settings;
	const struct stack *stack = profile->stacks.items[profile->tallies.items[tally].stack];
	size_t length;
	const struct branch_sums *sums = tally_history(profile, tally, &length);

	for (uint32_t end = 0, position = 0; end < 2 * length && position < first + count; end++) {
		uint32_t index = settings->callers_first ? stack->depth - 1 - end : end;
		uint32_t sites =
			count_sites(settings, &profile->locations.items[stack->locations[index]]);

		if (sites && position >= first)
			branch_sums_add(end % 2 ? &entries[position - first].leaving
						: &entries[position - first].arriving,
					&sums[end / 2]);
		position += sites;
	}
}

void history_add_sites(const struct path_table *paths, const struct path_tally *path_tally,
		       uint32_t first, uint32_t count, struct site_branches *entries)
{
	for (uint32_t link = path_tally->last_tally; link; link = paths->earlier_tallies[link - 1])
		add_tally(paths, link - 1, first, count, entries);
}

void history_add_all(const struct path_table *paths, const struct path_tally *path_tally,
		     struct branch_sums *sums)
{
	for (uint32_t link = path_tally->last_tally; link;
	     link = paths->earlier_tallies[link - 1]) {
		size_t length;
		const struct branch_sums *own =
			tally_history(paths->values.profile, link - 1, &length);

		for (size_t i = 0; i < length; i++)
			branch_sums_add(sums, &own[i]);
	}
}

/* Only the label changes, so the values still compare as equal, and rows nest as before. */
void history_label_rows(struct histogram *histogram)
{
	const struct key_list *keys = &histogram->split_keys;

	for (size_t i = 0; i < keys->count; i++) {
		if (!(keys->items[i]->needs & NEEDS_HISTORY))
			continue;
		vector_for_each(row, &histogram->rows) {
			struct key_value *value =
				arena_copy(&histogram->arena, (*row)->values[i], sizeof(*value));

			value->label =
				key_values_get(&histogram->paths.values, keys->items[i],
					       &(struct key_input){ .branches = (*row)->branches })
					->label;
			(*row)->values[i] = value;
		}
	}
}
