/* Calls a script's handlers for the samples and records of a session, as perf's interface has it.
 */
#pragma once

#include "pipeline/session.h"
#include "scripting/interpreter.h"

struct handler_options {
	const char *script; /* For messages. */
	bool inlines, hides_stacks;
	bool (*is_interrupted)(void); /* Asked now and then. If so, the rest is not read. */
};

/* Runs the session's pipeline. False if no more is to be read, as the script or its user ended it.
 */
bool handlers_run(struct python_process *interpreter, struct session *session,
		  const struct handler_options *options);
