/* The words for a diagnosis: what each defect is, and what would cure it. */
#pragma once

#include "model/diagnosis.h"

/* It owns its strings, which hold names from the recording, unescaped. */
struct advice {
	const char *cause; /* One word for programs: a stack end's name, "no-symbols"... */
	char *binary_path; /* Of the one that it is about, or NULL. */
	struct build_id build_id;
	uint64_t samples; /* How many it affects; 0 if that cannot be counted. */
	char *problem, *remedy;
};

/* How far some recordings can be trusted. It outlives them. Zeroed means none. */
struct verdict {
	struct sample_counts counts;
	VECTOR(struct advice) advice; /* The one that affects the most samples comes first. */
	unsigned wait_lacks;	      /* A bit for each enum wait_lack that any of them has. */
};

/* For the session's own profile, with stacks and checked callers. */
struct verdict verdict_make(const struct session *session, const struct profile *profile);
/* It takes part. Advice on the same problem becomes one, with the remedy for the most samples. */
void verdict_merge(struct verdict *into, struct verdict *part);
void verdict_free(struct verdict *verdict);
