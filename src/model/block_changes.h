/* How the cycles of a function's blocks differ between two profiles. */
#pragma once

#include "model/blocks.h"

struct block_change {
	const struct timed_block *block; /* The baseline's. */
	int64_t cycles;			 /* How many more a run takes on average. */
};

/* Zeroed means empty. */
struct block_changes {
	VECTOR(struct block_change) all; /* The largest first. */
};

/* Replaces *out. Blocks are the same if they start and end equally far into their functions. */
void block_changes_find(const struct block_table *baseline, const struct profile_symbol *old,
			const struct block_table *other, const struct profile_symbol *new,
			struct block_changes *out);
