/* For the commands that set recordings against each other: each operand is read into its own
 * profile. */
#pragma once

#include "cli/analysis.h"

struct operand {
	const char *name;
	const char *time; /* It stands for --time here. NULL leaves that alone, and "" is all the
			     time. */
	struct arguments args; /* The command line without what is meant for the other operands. */
	struct analysis analysis;
};

/* Set args and zero the rest. Add all the operands before the first is read. */
struct operands {
	const struct arguments *args;
	VECTOR(struct operand) all;
	struct image_store *store;
};

/* Fails if a name is no file, or --symfs or such is given neither once nor once for each. */
bool operands_check(const struct operands *operands, struct error *err);
/* The profile lasts until operands_close(). */
bool operands_gather(struct operands *operands, size_t index, const struct gather_plan *plan,
		     struct notes *notes, struct error *err);
/* ok says whether the command has succeeded so far, and the result whether it has now. */
bool operands_close(struct operands *operands, bool ok, struct error *err);

static inline struct profile *operand_profile(const struct operands *operands, size_t index)
{
	return operands->all.items[index].analysis.gathered.profile;
}
