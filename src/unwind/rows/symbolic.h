/*
 * Runs instructions without knowing any value. Each register holds a symbol plus a constant, where
 * a symbol is a register's value at the start of the run or a word loaded from memory.
 */
#pragma once

#include "base/vector.h"
#include "image/code/code.h"

/* A symbol below REGISTER_COUNT is that register's value at the start. */
enum {
	SYMBOL_UNKNOWN = REGISTER_COUNT,
	SYMBOL_COMPUTED, /* Unknown too, but a sum, as a switch's destination is. */
	SYMBOL_ZERO,
	SYMBOL_CODE, /* The code's first address. */
	SYMBOL_FIRST_LOAD,
};

struct value {
	uint32_t symbol;
	int32_t offset;
};

struct stack_slot {
	struct value address, content;
	bool is_restored; /* Its content is back in the register that it came from. */
};

#define MAX_STACK_SLOTS 32

struct symbolic_state {
	struct value registers[OPERAND_COUNT];
	unsigned slot_count;
	bool has_unwound; /* Some of the frame that the run started in is gone. */
	struct stack_slot slots[MAX_STACK_SLOTS];
};

/* What the states of one run share. The owner frees loads. */
struct symbolic_run {
	const struct code *code;
	VECTOR(struct value) loads; /* The address behind each symbol from SYMBOL_FIRST_LOAD on. */
};

void symbolic_start(struct symbolic_state *state);
void symbolic_execute(struct symbolic_run *run, struct symbolic_state *state,
		      const struct instruction *in);
/* Forgets what a called function need not preserve. */
void symbolic_call(const struct arch *arch, struct symbolic_state *state);

/* The row for where the run started, from its state on leaving the function for an address. */
bool symbolic_row_at_start(const struct symbolic_run *run, const struct symbolic_state *state,
			   struct value return_address, struct unwind_row *row);
/* The row for where the run is now, if it started with the function. */
bool symbolic_row_at_end(const struct symbolic_run *run, const struct symbolic_state *state,
			 struct unwind_row *row);
