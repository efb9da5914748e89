/* The binaries of one recording: each exists once, whatever the number of processes. */
#pragma once

#include "base/patterns.h"
#include "locate/binary.h"
#include "locate/locator.h"

struct binary_set {
	struct lookup_options options;
	const struct recording_info *recording; /* NULL for files that are asked about directly. */
	const struct arch *arch; /* Of the recording's kernel; NULL if we have none. */
	struct notes *notes;
	struct locator locator;
	struct kernel *kernel;
	struct outside_tool outside_tool;
	struct binary *core_kernel; /* NULL until it is asked for. */
	struct binary *unknown;	    /* Holds the addresses outside every mapping. */
	VECTOR(struct binary *) binaries;
	struct table by_identity, paths, embedded_files;
	struct string_set strings;
	const struct patterns *dropped_functions; /* Left out of inline chains; may be NULL. */
	struct arena arena;
};

/* The caller owns the result. It borrows recording and notes. */
struct binary_set *binary_set_new(const struct lookup_options *options,
				  const struct recording_info *recording, struct notes *notes);
void binary_set_free(struct binary_set *set); /* Accepts NULL. */

/*
 * The binary of this identity, which is new if need be and then takes its build id from the
 * recording's table if it has none and that lists just one. For one thread; the others never read
 * the set's lists.
 */
struct binary *binary_set_get(struct binary_set *set, struct binary_identity identity);
/* The core kernel. For the thread that replays records. */
struct binary *binary_set_kernel(struct binary_set *set);
/* The binary of a file that is asked about directly. */
bool binary_set_open(struct binary_set *set, const char *path, struct binary **out,
		     struct error *err);
