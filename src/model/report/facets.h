/*
 * Numbers for the distinct values of a few keys together. A row is two such facets: a place, for
 * the keys of the code, and a context, for those of the sample.
 */
#pragma once

#include "model/report/histogram_settings.h"

struct facet {
	uint32_t number;
	struct subject first; /* That had them. */
	const struct key_value *values[];
};

/* Zero it, and fill keys. */
struct facets {
	struct key_list keys;
	struct table table;
	VECTOR(struct facet *) all;
	struct arena arena;
};

/* The subject's facet, as an index into all. */
uint32_t facets_intern(struct facets *facets, struct key_values *values,
		       const struct subject *subject);
void facets_free(struct facets *facets);
