/* Reads a list's recordings side by side, and merges them into one profile. */
#pragma once

#include "inputs/input_reader.h"
#include "pipeline/found_binaries.h"
#include "present/advice.h"

struct gather_plan {
	struct profile_options profile;
	bool keeps_binaries; /* For listings. Their sessions then last as long as the reader. */
	bool wants_verdict;  /* The profile must have stacks. */
	bool numbers_runs;   /* Adds the column DIMENSION_RUN. */

	/* Both may be NULL. */
	void *context;
	/* Before a recording is read, on any thread: may change the options for it, or refuse it.
	 */
	bool (*prepare)(void *context, const struct session *session,
			struct profile_options *options, struct error *err);
	/* After it has been read, in the list's order and one call at a time. */
	void (*finish)(void *context, const struct session *session);
};

/* Zeroed means nothing. The last two are empty unless the plan asks for them. */
struct gathered {
	struct profile *profile;
	struct found_binaries binaries;
	struct verdict verdict;
};

/* Free *out whatever the result. */
bool gather(struct input_reader *reader, const struct gather_plan *plan, struct gathered *out,
	    struct error *err);
void gathered_free(struct gathered *gathered);
