/*
 * How the total changed between two profiles, and the few places that explain it. Figures are means
 * per run, in the alignment's unit. present/change_words.h puts them into words, and
 * docs/compare.md gives the method. The web report has the same method in export/web/compare, so a
 * change to this folder is made there too.
 */
#pragma once

#include "model/compare/alignment.h"

enum change_kind {
	CHANGE_IN_OWN_CODE,
	CHANGE_IN_CALLEE, /* In its calls of one function. */
	CHANGE_SPREAD,	  /* Over its own code and several callees. */
	CHANGE_NEW,	  /* Only the new side has the function. */
	CHANGE_GONE,
};

/* A place where a change starts. No sample counts for two findings. */
struct finding {
	const struct matched_name *function;
	enum change_kind kind;
	const struct matched_name *callee; /* For CHANGE_IN_CALLEE. */
	bool is_callee_inlined;
	/* If not NULL, the finding is only that part of those calls which reaches this function. */
	const struct matched_name *reached;
	struct amount amount; /* Of the part of the function that changed. */
	/* The callers that have the most of the change: outermost first, and the function last. */
	VECTOR(const struct matched_name *) path;
	/* Its heaviest line, on the side where it is heavier. file is NULL if that is unknown. */
	const char *file;
	uint32_t line;
	const char *thread; /* The one thread, of several, that has the change; or NULL. */
};

struct total_change {
	struct amount amount;
	double noise; /* Noise alone makes a larger change once in a hundred comparisons. */
	bool is_beyond_noise;
};

struct explanation {
	const struct alignment *alignment;
	struct total_change total;
	VECTOR(struct finding) findings; /* From the largest growth to the largest saving. */
};

/* *out borrows the alignment and its profiles. */
void explanation_make(const struct alignment *alignment, struct explanation *out);
void explanation_free(struct explanation *explanation);

/* Whether the total grew by more than this percentage, and that is beyond the noise. */
bool explanation_exceeds(const struct explanation *explanation, double percent);

/*
 * For explanation_make(): fills in all but the findings' functions and amounts. owners has, for
 * each path, 1 + the index of the finding that it counts for, or 0.
 */
void explanation_describe(struct explanation *explanation, const uint32_t *owners);
/* For explanation_make(): drops the pairs of findings that are one piece of work under two names.
 */
void explanation_drop_moves(struct explanation *explanation);
