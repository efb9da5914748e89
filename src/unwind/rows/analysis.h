/* An unwind row from the code alone, for functions without tables. */
#pragma once

#include "image/code/code.h"

struct code_site {
	uint64_t pc;	   /* The next instruction to run. */
	bool follows_call; /* pc is a return address, and the frame is wanted during that call. */
	bool is_thumb;
	uint64_t function_start, function_end; /* Each 0 if unknown. */
	uint64_t entry_point;		       /* The file's, or 0. */
};

/* False if the code does not tell. The row is a guess. */
bool analysis_row(const struct code *code, const struct code_site *site, struct unwind_row *row);
/* The same, but only within a few instructions of a return or the start, with no call between. */
bool analysis_nearby_row(const struct code *code, const struct code_site *site,
			 struct unwind_row *row);
/*
 * The same, but only for a function of known start that sets no frame pointer, and only where its
 * prologue and an epilogue agree. A runtime's helpers may build or drop a frame for their caller.
 */
bool analysis_frameless_row(const struct code *code, const struct code_site *site,
			    struct unwind_row *row);
