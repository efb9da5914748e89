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
	uint64_t most_blocks; /* Of the code that ran before each sample; 0 for all. */
	bool nanoseconds, hides_stacks, inlines, full_source_path, kernel_path;
	bool narrow_columns;	   /* perf's -L. */
	bool dumps, hides_samples; /* Each record's bytes and fields; and no line for a sample. */
	bool checks_order;	   /* Count the samples that are older than the one before. */
	bool file_for_each_event;
};

/* Runs the session's pipeline. It stops early if out cannot be written. */
bool script_print(struct session *session, const struct script_options *options, struct output *out,
		  struct error *err);
