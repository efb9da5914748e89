/* What the parts of profile_merge() share. It is for profile/ alone. */
#pragma once

#include "profile/profile.h"

/* The rows of a profile that is merged into, by what makes two of them the same. */
struct merge_index {
	struct table hosts, tasks, stacks, tallies;
	struct table binaries, binaries_by_name, symbols, unnamed_functions, locations;
	struct table namesakes; /* For each stem of a name, the functions that have it. */
};

/* One merge. The arrays give the row of `into` for each id of the part. */
struct merger {
	struct profile *into;
	const struct profile *part;
	struct merge_index *index;
	struct profile_host **hosts;
	struct profile_recording **recordings;
	struct profile_event **events;
	struct profile_task **tasks;
	struct profile_binary **binaries;
	struct profile_symbol **symbols;
	struct function **functions;
	uint32_t *locations, *stacks, *tallies;
};

/* Each index_ function enters the rows that a profile has before its first merge. */
void index_code(struct merge_index *index, const struct profile *profile);
void index_functions(struct merge_index *index, const struct profile *profile);
void free_function_index(struct merge_index *index);

void merge_events(struct merger *merger);
/* Binaries, symbols, functions and locations. */
void merge_code(struct merger *merger);
/* For merge_code(). It leaves alone the functions that their symbols have matched. */
void merge_functions(struct merger *merger);
