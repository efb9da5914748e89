/* What a finished session has to tell the user on stderr. Nothing, when all went well. */
#pragma once

#include "pipeline/session.h"

void summary_add_notes(const struct session *session, bool lists_every_binary, struct notes *notes);

/* What is wrong with a binary that was not found, and how to supply it. The caller frees both. */
char *summary_binary_problem(struct binary *binary);
char *summary_binary_remedy(const struct binary *binary);
