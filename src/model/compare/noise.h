/*
 * Whether a difference is more than noise. There are two kinds: sampling noise, which follows from
 * the number of samples, and the spread of repeated runs. A "chance" is a two-sided p-value.
 */
#pragma once

#include <stddef.h>

#define HALF_A_SAMPLE 0.5

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDE_COUNT,
};

/* What some samples weigh on each side, as a mean per run. Zeroed means none. */
struct amount {
	double mean[SIDE_COUNT];
	double variance[SIDE_COUNT]; /* Of the mean, from sampling alone. */
};

/* What one typical sample adds to a side's mean. Both are above 0. */
struct grain {
	double of[SIDE_COUNT];
};

/* factor is 1 to add, and -1 to take away. */
static inline void amount_add(struct amount *to, const struct amount *more, double factor)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		to->mean[side] += factor * more->mean[side];
		to->variance[side] += factor * more->variance[side];
	}
}

static inline struct amount amount_without(struct amount whole, const struct amount *part)
{
	amount_add(&whole, part, -1);
	return whole;
}

static inline double amount_change(const struct amount *amount)
{
	return amount->mean[SIDE_NEW] - amount->mean[SIDE_OLD];
}

static inline double amount_of_both(const struct amount *amount)
{
	return amount->mean[SIDE_OLD] + amount->mean[SIDE_NEW];
}

/* The logarithm of new over old. It stays finite when a side has no samples. */
double amount_growth(const struct amount *amount, struct grain grain);
/* The standard deviation of that, from sampling. */
double amount_growth_noise(const struct amount *amount, struct grain grain);

/* By how many standard deviations of sampling noise the sides differ; never negative. */
double sampling_score(const struct amount *amount, struct grain grain);
double chance_of_score(double score);

/* Student's test of two samples with one variance. */
struct spread_test {
	double difference, error; /* Of the means, new minus old, and its standard error. */
	size_t freedom;		  /* 0 if each side has one value, and nothing can be said. */
};

/* values has the old side's, then the new side's. */
struct spread_test spread_test_make(const double *values, const size_t counts[SIDE_COUNT]);
/* 0 without a degree of freedom, so that sampling noise alone decides. */
double spread_test_chance(struct spread_test test);
/* The difference that would have just this chance. */
double spread_test_margin(struct spread_test test, double chance);
