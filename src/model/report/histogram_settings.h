/* How a profile is to be summed up. A histogram keeps a copy, and borrows what that points to. */
#pragma once

#include <regex.h>

#include "model/report/sections.h"
#include "model/report/sort_key.h"
#include "pipeline/number_ranges.h"

/* What tells the frames of a call graph apart. */
enum site_key {
	SITE_FUNCTION,
	SITE_ADDRESS,
	SITE_SOURCE_LINE,
};

struct histogram_settings {
	/* Rows are split by those that are not sums, and ordered by all in turn. */
	struct key_list keys;
	/* The events that share the rows, by index. The call graphs are the first one's. */
	uint32_t first_event, event_count;
	/* Optional: the section of these events, which saves a search for their tallies. */
	const struct section *section;
	uint32_t ordering_event; /* Counted from first_event. */

	bool is_by_weight; /* The profile's periods are the weights of memory accesses. */
	bool children;	   /* Callers get rows too. */
	bool inlines;	   /* Inlined functions are frames, if the profile has them. */
	bool call_graphs;
	bool callers_first;
	enum site_key site_key;

	/* These select rows, as the filters do. */
	/* Each is NULL for all. A binary stands for its namesakes too. */
	const struct profile_binary *zoom_binary;
	const struct profile_task *zoom_thread;
	const char *name_part; /* What a function's name must contain. */
	bool needs_parent;
	struct number_ranges parallelism;
	bool is_relative; /* Totals leave out what is not selected. */

	bool hides_unnamed;    /* Samples and frames without a function do not count at all. */
	const regex_t *parent; /* The functions that the key `parent` looks for; may be NULL. */
	bool full_source_path, nanoseconds;
	unsigned threads; /* To work with. */
	/*
	 * Adds a value's label, once for each distinct value; give it present/'s key_add_label().
	 * The model needs it because rows that tie are put in the order of their labels.
	 */
	void (*spell)(struct buffer *label, const struct key_value *value,
		      const struct histogram_settings *settings);
};
