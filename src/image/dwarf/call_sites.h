/* The calls that a function makes, from DWARF 5's call-site entries or GNU's earlier ones. */
#pragma once

#include "image/dwarf/unit.h"

#define LONGEST_JUMP 8 /* In bytes, with a delay slot. */

struct call_site {
	/* The address after the instruction. For a tail call clang gives the jump's own instead. */
	uint64_t address;
	const char *callee; /* Its linkage name, or else its name. NULL for an indirect call. */
	bool is_tail_call;
	bool is_at_instruction; /* The address is the instruction's own. */
};

/* With those in the code that was inlined into it. */
struct call_sites {
	const char *caller; /* The function's own name, like a callee's; or NULL. */
	VECTOR(struct call_site) by_address;
	bool has_all_tail_calls; /* The compiler says that it has left none out. */
};

/* For the function with its entry at this offset of an open unit. The caller owns the result. */
struct call_sites *call_sites_read(struct unit *unit, size_t offset);
void call_sites_free(struct call_sites *sites); /* Accepts NULL. */

/* The call that returns to this address, or NULL. */
const struct call_site *call_sites_find(const struct call_sites *sites, uint64_t return_address);
/* The tail call whose jump ends at this address, or NULL. */
const struct call_site *call_sites_find_jump(const struct call_sites *sites, uint64_t end);
