/* What `perf diff` prints. */
#pragma once

#include "base/output.h"
#include "model/comparison.h"
#include "text/report/table.h"

struct diff_options {
	struct comparison_settings comparison;
	struct table_style table;
	bool shows_periods, shows_formulas;
};

/* One table for each event of the first profile. */
void diff_print(struct profile *const *profiles, size_t count, const struct diff_options *options,
		struct output *out);
