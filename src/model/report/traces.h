/*
 * A profile's tallies, merged wherever a histogram's settings cannot tell them apart. Stacks that
 * differ only in addresses become one path, which is what makes rows and trees cheap.
 */
#pragma once

#include "model/report/facets.h"

#define PATH_END 0	   /* No site has this number. */
#define PLACE_UNSELECTED 0 /* No place has this one. */
#define PATH_BLOCK 4	   /* This many sites may be read at once from anywhere in a path. */

struct trace {
	uint32_t context, leaf_place;
	uint32_t path;	/* Where it starts in path_sites and path_places. */
	uint32_t event; /* Counted from the settings' first. */
	uint8_t mode;
	uint64_t samples, period;
};

struct total {
	uint64_t samples, period;
};

struct traces {
	struct key_values values;
	struct facets contexts, places;
	VECTOR(struct spot) sites; /* The entries of call graphs, each as it was first met. */
	/* The frames of each path in the call graphs' order, then PATH_END. */
	uint32_t *path_sites, *path_places;
	VECTOR(struct trace *) all; /* Those of selected threads. */
	struct total *totals;	    /* By event: what shares are taken of. */
	struct arena arena;
};

/* *traces borrows both. */
void traces_build(struct traces *traces, const struct profile *profile,
		  const struct histogram_settings *settings);
void traces_free(struct traces *traces);

static inline uint32_t path_length(const uint32_t *sites)
{
	uint32_t length = 0;

	while (sites[length] != PATH_END)
		length++;
	return length;
}
