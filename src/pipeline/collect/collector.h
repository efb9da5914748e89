/* Turns a session's samples into a profile. */
#pragma once

#include "pipeline/dimension.h"
#include "pipeline/session.h"
#include "unwind/frame_name.h"

#define MAX_DIMENSIONS 64

/* Whether each stack starts with its sample's branches, and in which order they are shown. */
enum history_order {
	NO_HISTORY,
	HISTORY_NEWEST_FIRST,
	HISTORY_OLDEST_FIRST, /* For call graphs that start with the callers. */
};

/* What a profile must hold. Zeroed is the least: leaves, named by their symbols. */
struct profile_options {
	bool stacks;	/* Without, nothing is unwound, and a stack is its leaf. */
	bool branches;	/* Count those, and not the samples that carry them. */
	bool by_weight; /* A sample counts for its weight, at least 1, and not for its period. */
	enum history_order history;
	bool blocks;		  /* Fill the table of those. */
	bool counts_instructions; /* Of the blocks. It reads their functions' code. */
	enum name_detail detail;
	bool filtered_samples; /* Keep those that task, binary and symbol filters refuse, marked. */
	bool timeline;
	bool offers_waits;   /* Add the events off-cpu and wall, if the recording can time them. */
	bool checks_callers; /* Read their code, to set is_false_caller and to judge chains. */
	size_t dimension_count;
	struct dimension dimensions[MAX_DIMENSIONS];
};

/* Does nothing if there is a dimension of that name. The options borrow the name. */
void profile_options_add(struct profile_options *options, struct dimension dimension);

/* Runs the session's pipeline. The caller owns the result, which may outlive the session. */
struct profile *profile_collect(struct session *session, const struct profile_options *options);
/* Only what the header says: the host, the recording and the events. The session is not run. */
struct profile *profile_describe(const struct session *session);

/* For profile_collect(). frames holds the frame of each location, which has nothing else yet. */
void profile_name_locations(struct profile *profile, const struct session *session,
			    const struct profile_options *options,
			    const struct frame *const *frames);
/* For profile_collect(): adds what is known only once the session has run. */
void profile_complete_header(struct profile *profile, const struct session *session);
