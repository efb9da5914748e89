#include "model/compare/noise.h"

#include <math.h>

#include "base/alloc.h"

#define LARGEST_T 1e6
#define BISECTIONS 60

/* What one of these samples weighs. Where periods vary, it may be more than the typical one. */
static double unit_of(const struct amount *amount, enum side side, struct grain grain)
{
	return amount->mean[side] > grain.of[side] * HALF_A_SAMPLE
		       ? MAX(grain.of[side], amount->variance[side] / amount->mean[side])
		       : grain.of[side];
}

static double count_of(const struct amount *amount, enum side side, struct grain grain)
{
	return MAX(amount->mean[side], 0) / unit_of(amount, side, grain);
}

double amount_growth(const struct amount *amount, struct grain grain)
{
	double least = HALF_A_SAMPLE * MAX(grain.of[SIDE_OLD], grain.of[SIDE_NEW]);

	return log(MAX(amount->mean[SIDE_NEW], least) / MAX(amount->mean[SIDE_OLD], least));
}

double amount_growth_noise(const struct amount *amount, struct grain grain)
{
	return sqrt(1 / (count_of(amount, SIDE_OLD, grain) + HALF_A_SAMPLE) +
		    1 / (count_of(amount, SIDE_NEW, grain) + HALF_A_SAMPLE));
}

static double deviance(double count, double expected)
{
	return count > 0 ? 2 * count * log(count / expected) : 0;
}

/* The likelihood-ratio test of two Poisson counts, with a correction for continuity. */
double sampling_score(const struct amount *amount, struct grain grain)
{
	double old_unit = unit_of(amount, SIDE_OLD, grain),
	       new_unit = unit_of(amount, SIDE_NEW, grain);
	double old = count_of(amount, SIDE_OLD, grain),
	       both = old + count_of(amount, SIDE_NEW, grain);
	double expected = both * new_unit / (old_unit + new_unit);

	if (fabs(old - expected) <= HALF_A_SAMPLE)
		return 0;
	old -= copysign(HALF_A_SAMPLE, old - expected);
	return sqrt(fmax(deviance(old, expected) + deviance(both - old, both - expected), 0));
}

double chance_of_score(double score)
{
	return erfc(score * M_SQRT1_2);
}

struct spread_test spread_test_make(const double *values, const size_t counts[SIDE_COUNT])
{
	struct spread_test test = { .freedom = counts[SIDE_OLD] + counts[SIDE_NEW] - 2 };
	double means[SIDE_COUNT] = { 0 }, squares = 0;

	for (enum side side = 0; side < SIDE_COUNT; values += counts[side++]) {
		for (size_t i = 0; i < counts[side]; i++)
			means[side] += values[i] / (double)counts[side];
		for (size_t i = 0; i < counts[side]; i++)
			squares += (values[i] - means[side]) * (values[i] - means[side]);
	}
	test.difference = means[SIDE_NEW] - means[SIDE_OLD];
	if (test.freedom)
		test.error = sqrt(squares / (double)test.freedom *
				  (1 / (double)counts[SIDE_OLD] + 1 / (double)counts[SIDE_NEW]));
	return test;
}

/* For a whole number of degrees of freedom, the distribution is a finite series in an angle. */
static double chance_of_t(double t, size_t freedom)
{
	double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 1 - (freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum);
}

double spread_test_chance(struct spread_test test)
{
	if (!test.freedom)
		return 0;
	if (test.error == 0)
		return test.difference == 0;
	return chance_of_t(fabs(test.difference) / test.error, test.freedom);
}

double spread_test_margin(struct spread_test test, double chance)
{
	double low = 0, high = LARGEST_T;

	for (int i = 0; test.freedom && i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		*(chance_of_t(middle, test.freedom) > chance ? &low : &high) = middle;
	}
	return low * test.error;
}
