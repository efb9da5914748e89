/* The sort keys that are a row's sums. */
#include "model/report/key_groups.h"

static const struct sort_key keys[] = {
	{ "overhead", "Overhead", SCOPE_SUM, VALUE_SHARE, .sum = SUM_OVERHEAD, .release = 1 },
	{ "overhead_sys", "sys", SCOPE_SUM, VALUE_SHARE, .sum = SUM_KERNEL, .release = 1 },
	{ "overhead_us", "usr", SCOPE_SUM, VALUE_SHARE, .sum = SUM_USER, .release = 1 },
	{ "overhead_guest_sys", "guest sys", SCOPE_SUM, VALUE_SHARE, .sum = SUM_GUEST_KERNEL,
	  .release = 1 },
	{ "overhead_guest_us", "guest usr", SCOPE_SUM, VALUE_SHARE, .sum = SUM_GUEST_USER,
	  .release = 1 },
	{ "overhead_children", "Children", SCOPE_SUM, VALUE_SHARE, .sum = SUM_CHILDREN,
	  .release = 1 },
	{ "sample", "Samples", SCOPE_SUM, VALUE_NUMBER, .sum = SUM_SAMPLES, .release = 1 },
	{ "period", "Period", SCOPE_SUM, VALUE_NUMBER, .sum = SUM_PERIOD, .release = 1 },
	{ "latency", "Latency", SCOPE_SUM, VALUE_SHARE, .sum = SUM_LATENCY,
	  .dimension = &dimension_parallelism },
	{ "latency_children", "Latency", SCOPE_SUM, VALUE_SHARE, .sum = SUM_LATENCY_CHILDREN,
	  .dimension = &dimension_parallelism, .width = 7 },
};

const struct key_group sum_keys = { keys, ARRAY_SIZE(keys) };
