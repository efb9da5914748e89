/*
 * A profile's blocks, added up by the branch that ends them. The CPU times a block from the taken
 * branch before it, and several of those may lead to one end.
 */
#pragma once

#include "profile/profile.h"

struct timed_block {
	const struct location *end; /* It has a symbol. */
	uint64_t timed_runs, cycles;
	/* The earliest start of a timed run, or NULL if none is known; and the runs from there. */
	const struct location *start;
	uint64_t longest_runs, longest_cycles;
	const struct block_tally *const *tallies; /* Earliest start first. */
	size_t tally_count;
};

/* Zeroed means empty. */
struct block_table {
	VECTOR(struct timed_block) all; /* By symbol, and then by address. */
	uint64_t cycles;		/* With those of the code that has no symbol. */
	VECTOR(const struct block_tally *) tallies;
};

/* *out borrows profile. */
void block_table_build(const struct profile *profile, uint32_t first_event, uint32_t event_count,
		       struct block_table *out);
void block_table_free(struct block_table *table);
/* The first of a function's blocks. The others follow it. */
const struct timed_block *block_table_find(const struct block_table *table,
					   const struct profile_symbol *symbol, size_t *count);

static inline uint64_t block_average_cycles(const struct timed_block *block)
{
	return block->timed_runs ? block->cycles / block->timed_runs : 0;
}

struct function_speed {
	double instructions_per_cycle; /* In the longest runs of its blocks. */
	double covered_percent;	       /* Of its instructions, by those runs. */
};

/* False unless the profile has cycles and counted instructions for the function. */
bool block_table_speed(const struct block_table *table, const struct profile_symbol *symbol,
		       struct function_speed *out);
