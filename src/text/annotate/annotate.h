/* The text of `annotate`. */
#pragma once

#include "base/output.h"
#include "model/listing/function_choice.h"
#include "present/listing_style.h"

enum annotate_layout {
	LAYOUT_ADDRESSES, /* --stdio */
	LAYOUT_LABELS,	  /* --stdio2 */
	LAYOUT_LINES,	  /* --by-line */
};

struct annotate_options {
	enum annotate_layout layout;
	struct listing_style style;
	bool sums_lines; /* -l */
	bool parts_events;
	bool has_colour;
};

/* A function that cannot be shown becomes a note, or the error if none can. */
bool annotate_print(struct annotator *annotator, struct function_choice *choice,
		    const struct annotate_options *options, struct output *out, struct error *err);
