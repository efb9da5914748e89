/* The functions of a unit, and the calls that were inlined into each. */
#pragma once

#include "image/dwarf/call_sites.h"

/* A function, or an inlined call in one. */
struct scope {
	size_t entry;		      /* Its offset in .debug_info. */
	_Atomic(const char *) name;   /* Filled by scope_name(). */
	_Atomic uint32_t declaration; /* Filled by scope_declaration(). */
	uint32_t caller_distance;     /* How many scopes before this the caller's is; or 0. */
	uint32_t call_file, call_line, call_discriminator;
};

struct dwarf_function {
	size_t entry;
	_Atomic(struct scopes *) scopes;
	_Atomic(struct call_sites *) call_sites;
};

struct function_list {
	struct once listing;
	VECTOR(struct dwarf_function) functions;
	struct range_index index;
	bool has_skipped_entries;
};

/* Zeroed but for the unit, which must be open, means not read yet. */
struct functions {
	struct unit *unit;
	/* Few functions lie inside another or in a type, so those are only searched on a miss. */
	struct function_list outer, all;
};

/* The innermost scope at an address, or NULL. Any thread may ask. */
struct scope *functions_find(struct functions *functions, uint64_t address);
/* Those of the function at an address, or NULL if none is there. Any thread may ask. */
const struct call_sites *functions_call_sites(struct functions *functions, uint64_t address);
void functions_free(struct functions *functions);

/* NULL if it has none. */
const char *scope_name(const struct functions *functions, struct scope *scope);
/* As declaration_number(). */
uint32_t scope_declaration(const struct functions *functions, struct scope *scope);

/* NULL for the function itself. */
static inline struct scope *scope_caller(struct scope *scope)
{
	return scope->caller_distance ? scope - scope->caller_distance : NULL;
}
