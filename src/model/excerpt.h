/* A profile over time, from its timeline. Each host's time counts from its own first sample. */
#pragma once

#include "profile/profile.h"

/* In nanoseconds. The end is not a part of it. */
struct time_span {
	uint64_t start, end;
};

/* The span that holds every sample. */
struct time_span excerpt_whole_span(const struct profile *profile);

/*
 * The samples in the span, as --time would have selected them. Only the tallies are its own; it
 * borrows all other tables from whole, and so is freed with excerpt_free().
 */
struct profile *excerpt_make(const struct profile *whole, struct time_span span);
void excerpt_free(struct profile *excerpt); /* Accepts NULL. */

/* Cuts the span into count equal parts, and adds the periods in each. is_wanted is by tally. */
void excerpt_add_activity(const struct profile *profile, struct time_span span,
			  const bool *is_wanted, double *sums, size_t count);
