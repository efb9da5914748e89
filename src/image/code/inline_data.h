/* Data among instructions: the literals and jump tables that 32-bit ARM code has. */
#pragma once

#include "base/vector.h"
#include "image/code/code.h"

struct inline_data {
	uint64_t start, end; /* Equal if there is none. */
};

struct jump_targets {
	VECTOR(uint64_t) all;
};

/* The literal after an instruction that this loads, or takes the address of. */
struct inline_data inline_literal(const struct code *code, const struct instruction *in);
/*
 * The table that follows a jump, and in *targets where it leads. Its function is known to lie
 * within the bounds.
 */
struct inline_data inline_jump_table(const struct code *code, const struct instruction *jump,
				     struct inline_data bounds, struct jump_targets *targets);
