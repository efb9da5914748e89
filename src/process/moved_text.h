/*
 * Some programs copy their code into anonymous memory at the same address, to have it on huge
 * pages. No record says so, and none says that a library was closed and its place given to a JIT.
 */
#pragma once

#include "process/space.h"

/* Whether anonymous memory seems to be such a copy. If so, *text is the file's mapping there. */
bool moved_text_find(const struct space *space, const struct binary *program,
		     const struct mapping *anonymous, struct mapping *text);
