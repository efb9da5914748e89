/* A sample's branches as the start of its stack, with the repeats of each loop folded away. */
#pragma once

#include "pipeline/batch.h"
#include "profile/profile.h"

/* Zeroed means empty. One serves for any number of samples in turn. */
struct branch_history {
	VECTOR(struct branch_sums)
	sums; /* One for each branch, in the order that they are shown. */
	struct steps stack;
	VECTOR(uint32_t) frame_ids; /* Of the stack. */
	VECTOR(struct past_branch) branches;
};

/*
 * A call graph shows the target and the source of each branch, and then the sample's own stack. If
 * it starts with the callers, it also starts with the oldest branch. It then reads stacks from
 * their end, so the stack is made backwards.
 */
void branch_history_make(struct branch_history *history, const struct batch *batch,
			 const struct entry *entry, bool oldest_first, size_t most_branches);
void branch_history_free(struct branch_history *history);
