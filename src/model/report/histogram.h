/*
 * The rows of a report. To change the order, the keys, the zoom or the event, build another from
 * the same profile. Once built it does not change, and any thread may read it.
 */
#pragma once

#include "model/report/path_table.h"

/* Where a path tally enters a row's call graph. */
struct occurrence {
	uint32_t path_tally, position;
};

struct weight {
	uint64_t period, samples;
};

/* One event's sums, by enum sum_kind. */
struct sums {
	uint64_t of[SUM_KIND_COUNT];
};

struct row {
	uint32_t number;		 /* In order of first appearance. */
	const struct key_value **values; /* In the order of the histogram's split_keys. */
	struct site site;		 /* One site and one thread of the row's, to zoom into. */
	const struct profile_task *task;
	/* What call_tree_plant() grows the row's call graph from. */
	struct occurrence *occurrences;
	uint32_t occurrence_count;
	uint32_t depth;	 /* Of its call graph. */
	uint64_t *parts; /* See histogram_parts(). */
	struct branch_sums
		*branches; /* Of its own samples; NULL unless the profile holds history. */
	/* By event. Without children, SUM_CHILDREN equals SUM_OVERHEAD. */
	struct sums sums[];
};

struct histogram {
	const struct profile *profile;
	struct histogram_settings settings;
	struct key_list split_keys;	     /* The settings' keys without the sums. */
	VECTOR(struct row *) rows;	     /* In order. */
	VECTOR(struct row *) rows_by_number; /* As they lie in memory, so quicker to go through. */
	struct path_table paths;	     /* With the totals, and the call graphs' sites. */
	struct weight *weights; /* For call graphs: the path tallies' own, closer together. */
	struct arena arena;
};

/* The caller owns the result, which borrows profile. */
struct histogram *histogram_build(const struct profile *profile,
				  const struct histogram_settings *settings);
void histogram_free(struct histogram *histogram); /* Accepts NULL. */

/* NULL if the rows are not split by key. */
const struct key_value *histogram_value(const struct histogram *histogram, const struct row *row,
					const struct sort_key *key);
/* What a key with parts, which the settings must have, has added up for one event. */
const uint64_t *histogram_parts(const struct histogram *histogram, const struct row *row,
				size_t event, const struct sort_key *key);
/* A period as a percentage of an event's total. event counts from the settings' first. */
double histogram_percent(const struct histogram *histogram, size_t event, uint64_t period);
/* One of a row's sums as a percentage of the total that it belongs to. */
double histogram_share(const struct histogram *histogram, size_t event, const struct row *row,
		       enum sum_kind sum);
