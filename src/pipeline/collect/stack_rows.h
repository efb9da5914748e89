/*
 * Fills a profile's tables of stacks and locations. Any worker may find a stack's row. Numbers are
 * given in the collector's serial step, so they follow the recording's order and never a race.
 */
#pragma once

#include "pipeline/batch.h"
#include "profile/profile.h"

struct stack_rows;

/* It borrows the profile, and lasts until stack_rows_finish(). */
struct stack_rows *stack_rows_new(struct profile *profile, unsigned threads, bool keeps_filtered);
/* Gives the frame of each location, in an array that the caller frees. */
const struct frame **stack_rows_finish(struct stack_rows *rows);

/* Leaves each collected entry's row in its prepared. */
void stack_rows_find_all(struct stack_rows *rows, struct batch *batch, unsigned worker);
/* For a stack that is not the entry's own. */
struct stack *stack_rows_find(struct stack_rows *rows, const struct entry *entry,
			      const uint32_t *frame_ids, size_t depth);

/* These two are serial. steps are those of the sample at hand, which has this stack. */
uint32_t stack_rows_number(struct stack_rows *rows, struct stack *stack, const struct step *steps);
uint32_t stack_rows_location(struct stack_rows *rows, const struct step *step);

static inline bool entry_is_collected(const struct entry *entry, bool keeps_filtered)
{
	return !entry->is_filtered || (keeps_filtered && !entry->is_undecoded);
}
