/* The table of `report --total-cycles`: the blocks that took the most cycles. */
#pragma once

#include "text/report/report.h"

#define BLOCK_RANGE_WIDTH 70

void report_add_blocks(struct buffer *text, const struct profile *profile,
		       const struct report_options *options, const struct section *section);
