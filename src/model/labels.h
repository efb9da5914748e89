/*
 * What a picture calls a frame. Unlike a function, a label stands for all the unnamed places of a
 * binary at once, which would otherwise splinter a graph into single addresses.
 */
#pragma once

#include "profile/profile.h"

enum label_kind {
	LABEL_USER,
	LABEL_INLINED,
	LABEL_KERNEL,
	LABEL_JIT,
	LABEL_INTERPRETED,
	LABEL_AOT,
	LABEL_UNNAMED, /* User code without a symbol. */
	LABEL_THREAD,  /* A thread's name, or the root. */
	LABEL_KIND_COUNT,
};

struct label {
	uint32_t id;
	enum label_kind kind;
	const char *name; /* Never NULL, and not yet safe to print. */
	/* The first function with this label; NULL for a thread or an absent one. */
	const struct function *function;
	/* Of a method: the samples that have it on their stack, by how it ran there. */
	uint64_t executions[EXECUTION_COUNT];
};

/* What two functions must share to be one label. */
enum label_matching {
	MATCH_NAME_AND_PLACE, /* The name, the binary and the kind. */
	MATCH_NAME,
	MATCH_STEM, /* The name's stem, which the label is then cut to. */
};

struct labels {
	const struct profile *profile;
	enum label_matching matching;
	VECTOR(struct label *) all;
	uint32_t *of_function; /* By the function's id. */

	uint32_t *first_level, *levels; /* Each location's labels, outermost first. */
	struct table table;
	struct arena arena;
};

struct label_path {
	VECTOR(uint32_t) ids;
};

/* Labels every function of the profile, which they borrow. */
void labels_init(struct labels *labels, const struct profile *profile,
		 enum label_matching matching);
void labels_free(struct labels *labels);
/* The id of a label of kind LABEL_THREAD. */
uint32_t labels_add_thread(struct labels *labels, const char *name);
/* The id of a label for a function that the profile does not have, but its baseline does. */
uint32_t labels_add_absent(struct labels *labels, const char *name);
/* Replaces path with a stack's labels, outermost first. */
void labels_of_stack(const struct labels *labels, uint32_t stack, struct label_path *path);

/* The kind of code that is run so. */
enum label_kind label_kind_of_execution(enum execution execution);
/* One lower-case word. */
const char *label_kind_name(enum label_kind kind);
