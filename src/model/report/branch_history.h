/* What the branches did, where a report's stacks start with the samples' branch histories. */
#pragma once

#include "model/report/histogram.h"

/* The branches that reached, and that left, one entry of a call graph. */
struct site_branches {
	struct branch_sums arriving, leaving;
};

/* Adds to count entries those of a path tally's sites, from the one at position first on. */
void history_add_sites(const struct path_table *paths, const struct path_tally *path_tally,
		       uint32_t first, uint32_t count, struct site_branches *entries);
/* Adds all of a path tally's branches. */
void history_add_all(const struct path_table *paths, const struct path_tally *path_tally,
		     struct branch_sums *sums);
/* Gives the keys that sum up a row's branches their labels. */
void history_label_rows(struct histogram *histogram);
