/* A function's source in source order, with what each line costs. */
#pragma once

#include "model/listing/listing.h"

/* A longer stretch of lines without code belongs to other functions, and is left out. */
#define MAX_GAP_LINES 40

struct costed_line {
	const char *file; /* NULL, with number 0, for the instructions that have no line. */
	uint32_t number;
	const char *text;	  /* NULL if the source file was not found. */
	size_t first_instruction; /* NO_INSTRUCTION if the line has no code. */
	struct cost *own;	  /* By event, with the code that was inlined here. */
	struct cost *calls;	  /* By event. A sample counts once, however deep a recursion is. */
};

struct line_view {
	VECTOR(struct costed_line) lines;
	bool has_stacks;     /* Without, nothing is known about calls. */
	struct cost *totals; /* By event: the samples in the function or in its calls. */
	struct arena arena;
};

/* Fails without debug data. Free *out either way; it borrows listing. */
bool line_view_build(const struct listing *listing, struct line_view *out, struct error *err);
void line_view_free(struct line_view *view);
/* A shallow copy of the listing, whose local percentages are shares of the view's totals. */
struct listing line_view_whole(const struct line_view *view, const struct listing *listing);
/* The index of the line that an instruction is charged to. */
size_t line_view_find(const struct line_view *view, const struct listed_instruction *instruction);
