/* The rows of a profile that come from branch stacks. Each table is empty unless it was asked for.
 */
#pragma once

#include <stdint.h>

#define NO_LOCATION UINT32_MAX
/* The column that says how many branches a tally's history has. */
#define HISTORY_COLUMN "history"

/* The bits of branch_sums.kinds. The kernel's branch types and its extended ones have one each. */
enum branch_kind_bit {
	BRANCH_KIND_FORWARD,  /* Conditional. */
	BRANCH_KIND_BACKWARD, /* Conditional too. It has the place of that type. */
	BRANCH_KIND_FIRST_EXTENDED = 15,
	BRANCH_KIND_CROSSES_4K = 23,
	BRANCH_KIND_CROSSES_2M,
	BRANCH_KIND_COUNT,
};

/* Branches added up. Some CPUs say of a branch neither that it was predicted nor that it was not.
 */
struct branch_sums {
	uint32_t kinds;
	uint32_t count, predicted, mispredicted, aborts;
	uint32_t iterations; /* Repeats of a loop that were folded away here. */
	uint64_t cycles, iteration_cycles;
};

static inline void branch_sums_add(struct branch_sums *sums, const struct branch_sums *more)
{
	sums->kinds |= more->kinds;
	sums->count += more->count;
	sums->predicted += more->predicted;
	sums->mispredicted += more->mispredicted;
	sums->aborts += more->aborts;
	sums->iterations += more->iterations;
	sums->cycles += more->cycles;
	sums->iteration_cycles += more->iteration_cycles;
}

/*
 * The runs of a block, which is the code from one taken branch's target to the next taken branch.
 * Each recording has rows of its own.
 */
struct block_tally {
	uint32_t event;
	uint32_t start, end; /* Locations. start is NO_LOCATION if the branch before is unknown. */
	/* If they were counted: the ends' places among the function's instructions, and their
	 * number. */
	uint32_t first_instruction, last_instruction, function_instructions;
	uint64_t runs, predicted, mispredicted;
	uint64_t timed_runs, cycles; /* Of the runs whose cycles the CPU counted. */
};
