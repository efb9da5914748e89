/* The sort keys of a profile whose samples are branches. */
#include "model/report/key_groups.h"

static struct key_value read_misprediction(const struct key_input *input)
{
	return value_of_text(input_cell(input).number ? "Y" : "N");
}

static struct key_value read_cycles(const struct key_input *input)
{
	return value_unless_zero(VALUE_NUMBER, input_cell(input).number);
}

static const struct sort_key keys[] = {
	{ "dso_from", "Source Shared Object", SCOPE_SAMPLE, VALUE_TEXT, key_read_binary,
	  .needs = NEEDS_BRANCHES, .end = BRANCH_SOURCE, .release = 1 },
	{ "dso_to", "Target Shared Object", SCOPE_SAMPLE, VALUE_TEXT, key_read_binary,
	  .needs = NEEDS_BRANCHES, .end = BRANCH_TARGET, .release = 1 },
	{ "symbol_from", "Source Symbol", SCOPE_SAMPLE, VALUE_FUNCTION, key_read_symbol,
	  .needs = NEEDS_BRANCHES, .end = BRANCH_SOURCE, .release = 1 },
	{ "symbol_to", "Target Symbol", SCOPE_SAMPLE, VALUE_FUNCTION, key_read_symbol,
	  .needs = NEEDS_BRANCHES, .end = BRANCH_TARGET, .release = 1 },
	{ "srcline_from", "From Source:Line", SCOPE_SAMPLE, VALUE_SOURCE_LINE, key_read_source_line,
	  .needs = NEEDS_BRANCHES | NEEDS_LINES, .absent = "??:0", .end = BRANCH_SOURCE,
	  .release = 1 },
	{ "srcline_to", "To Source:Line", SCOPE_SAMPLE, VALUE_SOURCE_LINE, key_read_source_line,
	  .needs = NEEDS_BRANCHES | NEEDS_LINES, .absent = "??:0", .end = BRANCH_TARGET,
	  .release = 1 },
	{ "addr_from", "Source Address", SCOPE_SAMPLE, VALUE_FUNCTION_OFFSET,
	  key_read_symbol_offset, .needs = NEEDS_BRANCHES, .end = BRANCH_SOURCE, .release = 1 },
	{ "addr_to", "Target Address", SCOPE_SAMPLE, VALUE_FUNCTION_OFFSET, key_read_symbol_offset,
	  .needs = NEEDS_BRANCHES, .end = BRANCH_TARGET, .release = 1 },
	{ "mispredict", "Branch Mispredicted", SCOPE_SAMPLE, VALUE_TEXT, read_misprediction,
	  .needs = NEEDS_BRANCHES, .dimension = &dimension_mispredicted, .release = 1 },
	{ "cycles", "Basic Block Cycles", SCOPE_SAMPLE, VALUE_NUMBER, read_cycles,
	  .needs = NEEDS_BRANCHES, .dimension = &dimension_cycles, .absent = "-", .release = 1 },
};

const struct key_group branch_keys = { keys, ARRAY_SIZE(keys) };
