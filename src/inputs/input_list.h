/* The recordings that a name stands for: a file, a folder of them, a pattern, or @FILE with a list.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"

#define MAX_INPUTS 1000000

/* One recording, which has not been opened yet. */
struct listed_input {
	const char *path; /* Of a recording, an archive or a compressed one of those; or "-". */
	const char *name; /* What the recording is called in messages, sort keys and filters. */
	size_t member;	  /* In a file that holds several recordings, 1 + its index; else 0. */
	uint64_t size;	  /* In bytes, to share the threads out by; 0 if unknown. */
};

/* Zeroed means empty. It owns its strings. */
struct input_list {
	const char *name; /* As it was given. */
	/* The name stands for a set, even if of one: a recording that cannot be read is skipped. */
	bool is_set;
	VECTOR(struct listed_input) inputs;
	struct arena arena;
};

/*
 * An existing file or `perf record --threads` directory comes before any other reading of the
 * name. On success the list has at least one input. Free it whatever the result.
 */
bool input_list_expand(struct input_list *list, const char *name, struct notes *notes,
		       struct error *err);
void input_list_free(struct input_list *list);
