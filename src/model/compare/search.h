/*
 * What the steps of explanation_make() share. A round picks a function that has changed beyond the
 * noise, traces the change to where it starts, and takes those paths out of the later rounds.
 */
#pragma once

#include "model/compare/alignment.h"

/* A function with all that it calls, or its own code alone. It indexes arrays of two for each name.
 */
typedef uint32_t suspect_id;

static inline suspect_id suspect_with_callees(uint32_t name)
{
	return name * 2;
}

static inline suspect_id suspect_of_own_code(uint32_t name)
{
	return name * 2 + 1;
}

static inline uint32_t suspect_name(suspect_id suspect)
{
	return suspect / 2;
}

static inline bool suspect_is_own_code(suspect_id suspect)
{
	return suspect % 2;
}

/* A path, and a position among its shared names. */
struct path_cursor {
	uint32_t path, at;
};

/* Paths that have one function at their cursors. Zeroed means empty. */
struct path_set {
	uint32_t name;
	VECTOR(struct path_cursor) members;
	struct amount amount;
};

struct change_search {
	const struct alignment *alignment;
	double least_change;	    /* A smaller one is not worth a finding. */
	bool *is_explained;	    /* By path. */
	struct amount *unexplained; /* By suspect. */
	/* The paths that have name i are in uses, from first_use[i] to first_use[i + 1]. */
	size_t *first_use;
	struct path_cursor *uses; /* Each is at the name's innermost frame. */
};

/* Replaces the set with the suspect's unexplained paths. */
void search_gather(const struct change_search *search, suspect_id suspect, struct path_set *set);
/* Adds the explained ones as members, but not to the set's amount. */
void search_add_explained(const struct change_search *search, suspect_id suspect,
			  struct path_set *set);

struct traced_change {
	/* If the set is only those of its function's calls that reach a deeper one, that one; or
	 * NULL. */
	const struct matched_name *reached;
	/* Time only moved within the kernel or a library, whose insides differ between systems. */
	bool is_void;
};

/* Replaces the set with the paths where the suspect's change starts, and the function to name. */
struct traced_change search_trace_origin(const struct change_search *search, suspect_id suspect,
					 struct path_set *set);

/* The new or gone function that causes the set's change, the outermost of equals; or NULL. */
const struct matched_name *search_one_sided_cause(const struct change_search *search,
						  const struct path_set *set);

static inline const struct aligned_path *search_path(const struct change_search *search,
						     const struct path_cursor *cursor)
{
	return &search->alignment->paths.items[cursor->path];
}
