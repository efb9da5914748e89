/* What finished sessions have to tell the user on stderr. Nothing, when all went well. */
#pragma once

#include "pipeline/session.h"

/* It outlives the sessions. Zeroed means none. */
struct summary {
	uint64_t recorded_samples, samples; /* Before and after the filters. */
	uint64_t unmapped, copied_stacks, cut_copies, stitched, lost;
	uint64_t chains, chains_at_limit;
	VECTOR(struct shortfall *) shortfalls; /* The missing binaries. */
	struct table shortfalls_by_problem;
	struct notes remarks, damage; /* Lines that are complete as they stand. */
	bool is_filtered;
	char *filter_advice;
};

void summary_add(struct summary *summary, const struct session *session);
/* name is that of the recording, or of the set of them. */
void summary_add_notes(struct summary *summary, const char *name, bool lists_every_binary,
		       struct notes *notes);
void summary_free(struct summary *summary);

/* What is wrong with a binary that was not found, for the caller to free. */
char *summary_binary_problem(struct binary *binary);
/* The same for code that several functions share. */
char *summary_shared_code_problem(const struct shared_code *shared);
