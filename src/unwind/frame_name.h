#pragma once

#include "unwind/frame.h"

/* What a frame is called. The strings belong to its binary. */
struct frame_name {
	bool has_address;
	uint64_t address;	     /* In the binary; for a caller, inside the call instruction. */
	const struct symbol *symbol; /* NULL if none covers it. */
	uint64_t symbol_offset;	     /* Of the frame as it is printed. */
	const char *label;	     /* Of exactly this instruction, inside the symbol; or NULL. */
	/* In folded code, unless the function is known: another that it may be (mangled), or NULL.
	 */
	const char *sharer;
	uint32_t sharer_count; /* How many such others there are. */
	/* At least one entry. Functions are demangled, and the last one is the symbol, if any. */
	struct source_chain chain;
};

/* These combine with |. */
enum name_detail {
	NAME_SYMBOL = 0,
	NAME_LINE = 1 << 0,	 /* Alone: one entry, with the innermost line. */
	NAME_FUNCTIONS = 1 << 1, /* An entry for each inlined function. */
	NAME_DECLARATIONS =
		1 << 2, /* With those: what tells apart the functions that share a name. */
	NAME_INLINES = NAME_FUNCTIONS | NAME_LINE,
};

/* Any thread may call this. It caches nothing for the frame. */
void frame_name_find(const struct frame *frame, enum name_detail detail, struct frame_name *out);
/* The same with the names that the binary has. */
void frame_name_find_mangled(const struct frame *frame, enum name_detail detail,
			     struct frame_name *out);
