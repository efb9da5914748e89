/* Finds out which files the analysis of a recording touches. */
#pragma once

#include "archive/members.h"
#include "pipeline/session.h"

/* Runs the session's pipeline. *out borrows from the session; free it also after a failure. */
bool archive_collect(struct session *session, const char *recording, bool with_sources,
		     struct members *out, struct error *err);
