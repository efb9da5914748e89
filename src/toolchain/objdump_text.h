/* One line of objdump's, taken apart. */
#pragma once

#include "arch/instruction_set.h"
#include "base/arena.h"

enum address_role {
	ADDRESS_NONE,
	ADDRESS_TARGET,	   /* Of a jump or call. */
	ADDRESS_REFERENCE, /* Of what the instruction reads, writes or points to. */
};

struct parsed_instruction {
	struct instruction_words words;
	const char *prefixed_mnemonic;
	enum instruction_kind kind;
	const char *text; /* With tabs expanded, and without objdump's <NAME>. */

	enum address_role role;
	uint64_t address;
	/* The part of text that states the address; empty, at its end, if none does. */
	size_t address_start, address_end;
	bool is_address_in_comment;
};

/* previous is the instruction before, or NULL. The strings of *out are put in arena. */
void objdump_parse(const struct instruction_set *set, uint64_t address, const char *line,
		   const struct parsed_instruction *previous, struct arena *arena,
		   struct parsed_instruction *out);
