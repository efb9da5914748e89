/* An unwind row from the code alone, for functions without tables. */
#pragma once

#include "unwind/code.h"

struct code_site {
	uint64_t pc;	   /* The next instruction to run. */
	bool follows_call; /* pc is a return address, and the frame is wanted during that call. */
	bool is_thumb;
	uint64_t function_start, function_end; /* Each 0 if unknown. */
	uint64_t entry_point;		       /* The file's, or 0. */
};

/* False if the code does not tell. The row is a guess. */
bool analysis_row(const struct code *code, const struct code_site *site, struct unwind_row *row);
/* The same, but only if a return comes within a few instructions, with no call before it. */
bool analysis_epilogue_row(const struct code *code, const struct code_site *site,
			   struct unwind_row *row);
