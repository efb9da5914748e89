#pragma once

#include "unwind/registers.h"

enum evaluation {
	EVALUATED,
	EVALUATION_OUTSIDE_COPY, /* It reads memory that the sample does not hold. */
	EVALUATION_FAILED,
};

struct frame_state {
	const struct arch *arch;
	const struct registers *registers;
	const struct stack_copy *stack;
	uint64_t *missed; /* Gets the address of such a read. */
};

enum evaluation frame_state_load(const struct frame_state *state, uint64_t address,
				 uint64_t *value);
/* Runs a DWARF expression of CFI. cfa, unless NULL, is pushed first. */
enum evaluation expression_evaluate(struct bytes code, const struct frame_state *state,
				    const uint64_t *cfa, uint64_t *value);
