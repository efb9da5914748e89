/*
 * Reads a list's recordings on several threads at once, and hands what came of each over in the
 * list's order. So the outcome is the same for any thread count, and only a few are open at a time.
 */
#pragma once

#include "inputs/input_reader.h"

struct input_work {
	void *context;
	/* On any thread. Gives a result, or NULL and an error: a failure to read that recording. */
	void *(*read)(void *context, struct session *session, struct error *err);
	/* One call at a time. Returns whether the session's binaries must last as long as the
	 * reader. */
	bool (*take)(void *context, const struct session *session, void *result);
	void (*free_result)(void *result);
};

bool input_reader_work_side_by_side(struct input_reader *reader, const struct input_work *work,
				    struct error *err);
