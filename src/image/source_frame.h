#pragma once

#include <stddef.h>
#include <stdint.h>

/* Inline chains deeper than this lose their innermost frames. */
#define MAX_INLINE_DEPTH 256

/* One function of the inline chain at an address. The strings belong to whoever answered. */
struct source_frame {
	const char *function; /* The linkage name if there is one, mangled. NULL if unknown. */
	const char *file;     /* With its directory. NULL if unknown. */
	uint32_t line;	      /* Of the instruction, or of the call to the frame inside; or 0. */
	uint32_t discriminator;
	/* These two are there only on request. See dwarf/declarations.h. */
	uint32_t declaration;
	const char *scope;
};

/* Innermost first; the last is the function that really exists. */
struct source_chain {
	size_t count;
	struct source_frame frames[MAX_INLINE_DEPTH];
};

/* What a chain is to have beside its functions. These combine with |. */
enum chain_detail {
	CHAIN_LINES = 1 << 0,
	CHAIN_DECLARATIONS = 1 << 1,
	CHAIN_SCOPES = 1 << 2, /* Of the inlined functions. */
};
