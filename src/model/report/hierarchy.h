/* Rows within rows: the first key splits the profile, the second splits each part, and so on. */
#pragma once

#include "model/report/histogram.h"

struct nested_row {
	const struct row *row;
	size_t depth; /* Which of the levels it is from. */
};

struct hierarchy {
	/* Each is split by one more key than the one before. Only the last has call graphs. */
	VECTOR(struct histogram *) levels;
	VECTOR(struct nested_row) rows; /* Each is followed by those within it. */
};

/* Without is_nested there is one level, with all the keys. *out borrows profile. */
void hierarchy_build(const struct profile *profile, const struct histogram_settings *settings,
		     bool is_nested, struct hierarchy *out);
void hierarchy_free(struct hierarchy *hierarchy);
