/* The words for a diagnosis: what each defect is, and what would cure it. */
#pragma once

#include "model/diagnosis.h"

struct advice {
	const char *cause; /* One word for programs: a stack end's name, "no-symbols"... */
	const struct binary *binary; /* The one that it is about, or NULL. */
	uint64_t samples;	     /* How many it affects; 0 if that cannot be counted. */
	char *problem, *remedy;	     /* They hold names from the recording, unescaped. */
};

struct advice_list {
	VECTOR(struct advice) all; /* The one that affects the most samples comes first. */
};

/* One piece for each defect. The result borrows the diagnosis's binaries. */
struct advice_list advice_list_make(const struct diagnosis *diagnosis);
void advice_list_free(struct advice_list *list);
