/* The sort keys that come from branch stacks. */
#include "model/report/key_groups.h"

static struct key_value read_misprediction(const struct key_input *input)
{
	return value_of_text(input_cell(input).number ? "Y" : "N");
}

static struct key_value read_cycles(const struct key_input *input)
{
	return value_unless_zero(VALUE_NUMBER, input_cell(input).number);
}

/* The key's context is the letter for a branch that has the flag. */
static struct key_value read_flag(const struct key_input *input)
{
	return value_of_text(input_cell(input).number ? input->key->context : ".");
}

static struct key_value read_predicted_share(const struct key_input *input)
{
	const struct branch_sums *sums = input->branches;

	if (!sums || !(sums->predicted || sums->mispredicted))
		return value_of_text(NULL);
	return value_of_number(VALUE_PERMILLE,
			       ((uint64_t)sums->predicted * 1000 + sums->count / 2) / sums->count);
}

static struct key_value read_aborts(const struct key_input *input)
{
	return value_of_number(VALUE_NUMBER, input->branches ? input->branches->aborts : 0);
}

static struct key_value read_average_cycles(const struct key_input *input)
{
	const struct branch_sums *sums = input->branches;

	return value_of_number(VALUE_NUMBER, sums && sums->count ? sums->cycles / sums->count : 0);
}

static struct key_value read_speed(const struct key_input *input)
{
	const struct function *function = location_real_level(input->site.location)->function;
	struct key_value value = { .type = VALUE_NONE, .identity = function->namesake };
	struct function_speed speed;

	if (function->symbol &&
	    block_table_speed(&input->values->blocks, function->symbol, &speed)) {
		value.type = VALUE_SPEED;
		value.number = (uint64_t)(speed.instructions_per_cycle * 100 + 0.5) << 32 |
			       (uint64_t)(speed.covered_percent * 10 + 0.5);
	}
	return value;
}

static struct key_value read_nothing(const struct key_input *input __attribute__((unused)))
{
	return value_of_text(NULL);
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
	{ "abort", "Transaction abort", SCOPE_SAMPLE, VALUE_TEXT, read_flag,
	  .needs = NEEDS_BRANCHES, .dimension = &dimension_abort, .context = "A" },
	{ "in_tx", "Branch in transaction", SCOPE_SAMPLE, VALUE_TEXT, read_flag,
	  .needs = NEEDS_BRANCHES, .dimension = &dimension_in_transaction, .context = "T" },
	{ "ipc_lbr", "IPC   [IPC Coverage]", SCOPE_FUNCTION, VALUE_SPEED, read_speed,
	  .needs = NEEDS_BLOCKS, .absent = "-      -" },
	{ "ipc_null", "IPC   [IPC Coverage]", SCOPE_FUNCTION, VALUE_TEXT, read_nothing,
	  .absent = "-      -" },
	{ "callchain_branch_predicted", "Predicted", SCOPE_THREAD, VALUE_PERMILLE,
	  read_predicted_share, .needs = NEEDS_HISTORY, .absent = "N/A" },
	{ "callchain_branch_abort", "Abort", SCOPE_THREAD, VALUE_NUMBER, read_aborts,
	  .needs = NEEDS_HISTORY },
	{ "callchain_branch_cycles", "Cycles", SCOPE_THREAD, VALUE_NUMBER, read_average_cycles,
	  .needs = NEEDS_HISTORY },
};

const struct key_group branch_keys = { keys, ARRAY_SIZE(keys) };
