/* Which functions `annotate` is to show. */
#pragma once

#include "model/listing/listing.h"

struct function_choice {
	VECTOR(struct listing_request) requests; /* Hottest first. */
};

/*
 * The functions of this name, or else those that it was inlined into; if it is NULL, all that have
 * at least least_percent of an event. Fails if there is none. Free the requests either way.
 */
bool function_choice_make(const struct annotator *annotator, const char *name, double least_percent,
			  struct function_choice *out, struct error *err);
/* What to supply for the most samples that have no name, for the caller to free; or NULL. */
char *function_choice_unnamed_remedy(const struct annotator *annotator);
