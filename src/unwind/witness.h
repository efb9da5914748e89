/*
 * Two witnesses tell of a frame. The code ahead undoes it before returning; the code from the
 * function's start built it. The first needs no symbol, and the second works where nothing returns.
 */
#pragma once

#include "unwind/rows/analysis.h"

#define MAX_STEPS 20000 /* Instructions in one search. */

enum confidence {
	NO_ANSWER,
	IF_TAIL_CALL,	 /* An indirect jump with no epilogue before it. */
	IF_SAME_FRAME,	 /* Taken from another place in the function's body. */
	IF_CASE,	 /* Taken from a switch whose cases are not known. */
	IF_CALLS_RETURN, /* The path crosses calls. */
	SURE,
};

struct answer {
	enum confidence confidence;
	struct unwind_row row;
};

void witness_ahead(const struct code *code, const struct code_site *site, unsigned max_steps,
		   struct answer *best);
/* True if a path leads from start to the site, even if the frame there is beyond telling. */
bool witness_from(const struct code *code, const struct code_site *site, uint64_t start,
		  unsigned max_steps, struct answer *best);
/* Tries the likely prologues before the site, nearest first. */
void witness_from_guessed_start(const struct code *code, const struct code_site *site,
				struct answer *best);

/* Says that there is no caller. */
void answer_outermost(const struct arch *arch, struct answer *answer);
