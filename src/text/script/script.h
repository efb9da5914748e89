/* `script`: each sample as text, straight from the pipeline. */
#pragma once

#include "base/output.h"
#include "pipeline/session.h"
#include "text/script/fields.h"

enum time_origin {
	TIME_ABSOLUTE,
	TIME_FROM_FIRST_LINE,
	TIME_FROM_PREVIOUS_LINE,
};

struct script_options {
	struct script_fields fields;
	unsigned record_kinds; /* A bit for each kind to print besides samples. */
	enum time_origin time_origin;
	bool nanoseconds, hides_stacks, inlines, full_source_path;
};

/* Runs the session's pipeline. It stops early if out cannot be written. */
void script_print(struct session *session, const struct script_options *options,
		  struct output *out);
