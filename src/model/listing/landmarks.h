/*
 * What a listing needs of a binary besides its functions: variables, slots that the loader fills,
 * mapping symbols and local entry points. Read on first use. Zeroed means not read yet.
 */
#pragma once

#include "locate/binary.h"
#include "toolchain/code_elf.h"

struct landmark {
	uint64_t address, size;
	const char *name; /* Still mangled. NULL for a slot that holds an address of this binary. */
	uint64_t target;  /* The address that such a slot holds. */
};

struct landmarks {
	struct once reading_symbols, reading_slots;
	VECTOR(struct landmark) variables, slots;
	VECTOR(struct code_mapping) mappings;
	VECTOR(uint64_t) local_entries;
};

/* Each gives NULL if there is none. */
const struct landmark *landmarks_variable(struct landmarks *marks, struct binary *binary,
					  uint64_t address);
const struct landmark *landmarks_slot(struct landmarks *marks, struct binary *binary,
				      uint64_t address);
/* Where ppc64 callers that share the function's TOC enter it. */
bool landmarks_is_local_entry(struct landmarks *marks, struct binary *binary, uint64_t address);
void landmarks_set_mappings(struct landmarks *marks, struct binary *binary,
			    struct code_piece *piece);
void landmarks_free(struct landmarks *marks);
