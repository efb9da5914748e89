/* Fills a profile's table of blocks, for profile_collect(). */
#pragma once

#include "pipeline/batch.h"
#include "profile/profile.h"

/* Set the first three fields, and zero the rest. */
struct block_counter {
	struct profile *profile;
	uint32_t (*find_location)(void *context, const struct step *step);
	void *context;
	struct table known;
};

void block_counter_add(struct block_counter *counter, const struct batch *batch,
		       const struct entry *entry);
void block_counter_free(struct block_counter *counter);

/* Once the locations have names. frames holds the frame of each. It reads the functions' code. */
void blocks_count_instructions(struct profile *profile, const struct frame *const *frames);
