/* The recordings that a name stands for: a file, a folder of them, a pattern, or @FILE with a list.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "inputs/scratch.h"

#define MAX_INPUTS 1000000

/* One recording, which has not been opened yet. */
struct listed_input {
	/* Of a recording, an archive, a pack or a compressed one of those; or "-". */
	const char *path;
	const char *name; /* What the recording is called in messages, sort keys and filters. */
	uint64_t size;	  /* In bytes, to share the threads out by; 0 if unknown. */
	bool needs_unpacking;
	bool is_named; /* By a name of its own, and not through a folder, pattern, list or pack. */
	/* Why it cannot be read, if that is known already; else NULL. */
	const struct error *failure;

	/* Where the bytes are: at path, or in a copy of a pipe or of a compressed pack. */
	const char *source;
	uint64_t pack_offset; /* For a member of a pack; else 0. */
};

/* Zeroed means empty. It owns its strings. */
struct input_list {
	const char *name; /* As it was given; of several, the first and a word on the rest. */
	/* The name stands for a set, even if of one: a recording that cannot be read is skipped. */
	bool is_set;
	bool needs_named; /* Even in a set, a named recording that cannot be read is an error. */
	VECTOR(struct listed_input) inputs;
	/* Made only if something must be unpacked. That forks, so it precedes any other thread. */
	struct scratch scratch;
	struct arena arena;
};

/*
 * An existing file or `perf record --threads` directory comes before any other reading of the
 * name. On success the list has at least one input. Free it whatever the result.
 */
bool input_list_expand(struct input_list *list, const char *const *names, size_t count,
		       struct notes *notes, struct error *err);
/* Whether the name is a pattern or @FILE, and so no path. */
bool input_name_is_indirect(const char *name);
/* The folder that the input of this index is to be unpacked in, for the caller to free. */
char *input_list_folder(const struct input_list *list, size_t index);
void input_list_free(struct input_list *list);
