/*
 * A profile's tallies, merged wherever a histogram's settings cannot tell them apart. Stacks that
 * differ only in addresses become one path, which is what makes rows and trees cheap.
 */
#pragma once

#include "model/report/tuples.h"

#define PATH_END 0	   /* No site has this number. */
#define TUPLE_UNSELECTED 0 /* Stands for the code tuple of a site that gets no row. */
#define PATH_BLOCK 4	   /* This many sites may be read at once from anywhere in a path. */

/* The samples that share a path, an event, a CPU mode and all their values. */
struct path_tally {
	uint32_t sample_tuple, leaf_tuple;
	uint32_t path;	/* Where it starts in path_sites and path_tuples. */
	uint32_t event; /* Counted from the settings' first. */
	uint8_t mode;
	uint32_t last_tally; /* 1 + the profile's tally that it took in last. */
	uint64_t samples, period, latency;
	uint64_t *parts; /* Of the keys that have some, in their order. */
};

struct total {
	uint64_t samples, period, latency;
};

struct path_table {
	struct key_values values;
	struct key_tuples sample_tuples, code_tuples;
	VECTOR(struct site) sites; /* The entries of call graphs, each as it was first met. */
	/* For each path, its sites and their code tuples in the call graphs' order, then PATH_END.
	 */
	uint32_t *path_sites, *path_tuples;
	VECTOR(struct path_tally *) tallies; /* Only those of the selected threads. */
	struct total *totals;		     /* By event: what shares are taken of. */
	size_t part_count;
	/* If the profile holds history, by its tallies: the last_tally that each one replaced. */
	uint32_t *earlier_tallies;
	struct arena arena;
};

/* *paths borrows the profile and the settings. */
void path_table_build(struct path_table *paths, const struct profile *profile,
		      const struct histogram_settings *settings);
void path_table_free(struct path_table *paths);

static inline uint32_t path_length(const uint32_t *sites)
{
	uint32_t length = 0;

	while (sites[length] != PATH_END)
		length++;
	return length;
}
