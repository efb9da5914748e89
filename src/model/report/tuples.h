/*
 * Numbers for the distinct values of a few keys together. A row is a pair of such tuples: one for
 * the keys of the code, and one for those of the sample.
 */
#pragma once

#include "model/report/histogram_settings.h"

struct key_tuple {
	uint32_t number;
	struct key_input first; /* The first input that had these values. */
	const struct key_value *values[];
};

/* Zero it, and fill keys. */
struct key_tuples {
	struct key_list keys;
	struct table table;
	VECTOR(struct key_tuple *) all;
	struct arena arena;
};

/* The input's tuple, as an index into all. */
uint32_t tuples_intern(struct key_tuples *tuples, struct key_values *values,
		       const struct key_input *input);
void tuples_free(struct key_tuples *tuples);
