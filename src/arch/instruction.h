/*
 * A machine instruction, as far as unwinding cares: where control goes, and how values move
 * between registers and the stack. A decoder must get every length, every transfer of control and
 * every change to the stack pointer right. Other arithmetic it may leave out.
 */
#pragma once

#include "arch/unwind_row.h"

/* Registers that exist only in operations. */
enum {
	REGISTER_SCRATCH = REGISTER_COUNT,
	REGISTER_ZERO, /* Writes to it are dropped. */
	REGISTER_HERE, /* The instruction's own address. */
	OPERAND_COUNT,
};

enum operation_kind {
	OPERATION_ADD,	    /* target = source + value */
	OPERATION_SUM,	    /* target = source + register number value */
	OPERATION_SUBTRACT, /* target = source - register number value */
	OPERATION_OR,	    /* target = source | value */
	OPERATION_SHIFT,    /* target = source << value */
	OPERATION_LOAD,	    /* target = the word at source + value */
	OPERATION_STORE,    /* the word at source + value = target */
	OPERATION_CLOBBER,  /* target = something else */
};

struct operation {
	uint8_t kind, target, source;
	int32_t value;
};

enum flow {
	FLOW_NEXT,
	FLOW_PADDING, /* Does nothing, and often stands between functions. */
	FLOW_SYSTEM_CALL,
	FLOW_CALL, /* To destination. It leaves the stack pointer as it was. */
	FLOW_INDIRECT_CALL,
	FLOW_JUMP,	    /* To destination. */
	FLOW_INDIRECT_JUMP, /* To via + destination: a tail call or a switch. */
	FLOW_SWITCH,	    /* To somewhere in this function. */
	FLOW_RETURN,	    /* To via. */
	FLOW_STOP,	    /* A trap, or no instruction. */
};

/* What a decoder needs besides the bytes. Only ARM has any. */
struct decoder_mode {
	bool is_thumb;
	uint8_t if_then;
};

#define MAX_OPERATIONS 20
/* A condition that says nothing about the next instruction's. */
#define PREDICATE_UNRELATED 0x80

struct instruction {
	uint64_t address;
	struct decoder_mode mode; /* The decoder updates it for the next instruction. */
	uint8_t size;		  /* With its delay slot, which counts as a part of it. */
	uint8_t flow, via;
	bool may_fall_through; /* The operations happen, but the flow may not. */
	/* Not 0: all of it happens only under this condition, whose opposite differs in bit 0. */
	uint8_t predicate;
	uint64_t destination;
	uint8_t operation_count;
	struct operation operations[MAX_OPERATIONS];
};

/* Steps c past one instruction. `in` comes zeroed, but for its address and mode. */
typedef void instruction_decoder(struct cursor *c, struct instruction *in);
