/* The rows of several recordings side by side, matched by their names. The first is the baseline.
 */
#pragma once

#include "model/report/histogram.h"

enum comparison_method {
	COMPARE_DELTA,
	COMPARE_ABSOLUTE_DELTA, /* The same numbers, ordered by their size. */
	COMPARE_RATIO,
	COMPARE_WEIGHTED,
	COMPARE_CYCLES, /* Of each function's blocks, which model/block_changes.h finds. */
};

struct comparison_settings {
	struct histogram_settings histogram; /* Its event is set anew for each recording. */
	enum comparison_method method;
	uint64_t baseline_weight, other_weight;
	size_t ordering_side; /* Whose change orders the rows; 0 for the baseline's share. */
	bool needs_pair;      /* Only rows that the baseline shares with another recording. */
};

struct compared_side {
	bool is_present;
	const struct profile_symbol *symbol; /* One that the row has samples in, or NULL. */
	uint64_t period;
	double percent;
	double change; /* From the baseline, by the method. */
};

struct compared_row {
	const struct key_value *const *values;
	size_t number;
	struct compared_side sides[]; /* By recording. */
};

struct comparison {
	struct comparison_settings settings;
	VECTOR(struct histogram *) histograms; /* By recording; NULL if it lacks the event. */
	VECTOR(struct compared_row *) rows;    /* In order. */
	struct arena arena;
};

/* event is one of the first profile's. *out borrows the profiles. */
void comparison_build(struct profile *const *profiles, size_t count,
		      const struct profile_event *event, const struct comparison_settings *settings,
		      struct comparison *out);
void comparison_free(struct comparison *comparison);
/* The weighted difference as a whole number. A side's change is only a double. */
int64_t comparison_weigh(const struct comparison *comparison, const struct compared_row *row,
			 size_t side);
