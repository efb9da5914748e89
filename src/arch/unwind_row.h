/*
 * How to get from a frame's registers to its caller's, at one instruction. CFI, EXIDX, code
 * analysis and signal frames all answer in this form.
 *
 * Registers 0 to 31 have their DWARF numbers. Two more slots hold what DWARF numbers higher up or
 * not at all.
 */
#pragma once

#include "base/cursor.h"

enum {
	REGISTER_SPECIAL_LINK = 32,  /* A link register that is no general register. */
	REGISTER_VECTOR_LENGTH = 32, /* On aarch64, which has no use for the former. */
	REGISTER_SPECIAL_PC = 33,
	REGISTER_COUNT = 34,
	REGISTER_NONE = 0xff,
};

enum place_kind {
	PLACE_SAME,	     /* caller = this frame's value */
	PLACE_UNDEFINED,     /* lost; as the return address, there is no caller */
	PLACE_AT_CFA,	     /* caller = *(cfa + offset) */
	PLACE_IS_CFA,	     /* caller = cfa + offset */
	PLACE_IN_REGISTER,   /* caller = this frame's value of source */
	PLACE_AT_REGISTER,   /* caller = *(this frame's value of source + offset) */
	PLACE_AT_EXPRESSION, /* caller = *expression(cfa) */
	PLACE_IS_EXPRESSION, /* caller = expression(cfa) */
};

/* Where the caller's value of a register is. */
struct place {
	uint8_t kind;
	uint8_t source;
	uint32_t expression_size;
	union {
		int64_t offset;
		const uint8_t *expression; /* Borrowed from the binary. */
	};
};

enum cfa_kind {
	CFA_REGISTER,	/* cfa = base + offset */
	CFA_LOADED,	/* cfa = *(base + offset) + addend */
	CFA_EXPRESSION, /* cfa = expression() */
};

/* The canonical frame address: the caller's stack pointer plus the architecture's cfa_bias. */
struct cfa_rule {
	uint8_t kind;
	uint8_t base;
	int64_t offset, addend;
	struct bytes expression;
};

/* Zeroed, every register is PLACE_SAME. For the stack pointer that means cfa - cfa_bias. */
struct unwind_row {
	struct cfa_rule cfa;
	struct place registers[REGISTER_COUNT];
	uint8_t return_register;  /* Its value in the caller is where the caller goes on. */
	bool is_signal_frame;	  /* The caller was interrupted: its pc follows no call. */
	bool is_trampoline;	  /* This frame is returned to, but no call precedes its pc. */
	bool is_guess;		  /* Not from a table, so the caller must prove itself. */
	bool has_switched_stacks; /* The caller may be on a stack that was not copied. */
};
