/* Asks every question that some command might, so that each binary finds all its files. */
#pragma once

#include "pipeline/session.h"

struct survey {
	VECTOR(const char *) sources; /* Of every function in a stack, as recorded; sorted. */
	struct string_set strings;
};

/* Runs the session's pipeline. */
void survey_run(struct session *session, bool lists_sources, struct survey *out);
void survey_free(struct survey *survey);
