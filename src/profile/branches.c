/* The functions of profile.h that read and fill the tables of profile/branch_tables.h. */
#include "profile/profile.h"

void profile_add_history(struct profile *profile, uint32_t tally, const struct branch_sums *sums,
			 size_t count)
{
	if (tally == profile->history_starts.count) {
		vector_push(&profile->history_starts, profile->histories.count);
		for (size_t i = 0; i < count; i++)
			vector_add(&profile->histories);
	}
	for (size_t i = 0; i < count; i++)
		branch_sums_add(&profile->histories.items[profile->history_starts.items[tally] + i],
				&sums[i]);
}

const struct branch_sums *tally_history(const struct profile *profile, uint32_t tally,
					size_t *count)
{
	*count = (size_t)tally_cell(profile, &profile->tallies.items[tally], HISTORY_COLUMN).number;
	return *count ? &profile->histories.items[profile->history_starts.items[tally]] : NULL;
}

const struct location *block_start(const struct profile *profile, const struct block_tally *block)
{
	const struct location *end = &profile->locations.items[block->end];
	const struct location *start =
		block->start == NO_LOCATION ? NULL : &profile->locations.items[block->start];

	return start && end->symbol && start->symbol == end->symbol &&
			       start->address <= end->address
		       ? start
		       : NULL;
}
