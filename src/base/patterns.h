/* Extended regular expressions, any of which may match. Zeroed means none. */
#pragma once

#include <regex.h>

#include "base/error.h"
#include "base/vector.h"

struct patterns {
	VECTOR(regex_t *) all;
};

/* option is the name of the flag that gave the text, for the error. */
bool patterns_add(struct patterns *patterns, const char *option, const char *text,
		  struct error *err);
/* Whether one of them matches somewhere in the name, which is "[unknown]" if NULL. Any thread may
 * ask. */
bool patterns_match(const struct patterns *patterns, const char *name);
void patterns_free(struct patterns *patterns);
