/*
 * One pass over machine code, from start to end. It cuts the code into blocks, which no instruction
 * runs on into, so that every function starts with one. It also notes the jumps and calls.
 */
#pragma once

#include "base/vector.h"
#include "image/code/code.h"

struct code_block {
	uint64_t start, end; /* Without the padding and the data that follow. */
	bool is_thumb;
	bool is_first;	  /* Of the span that was read. */
	bool needs_frame; /* It relies on a prologue that came before, so it starts no function. */
	bool calls_without_frame; /* As x86 code may, where calls leave the stack as it was. */
	bool makes_frame;	  /* It has a prologue. */
	bool ends_in_switch;	  /* Whose cases are not known. */
};

struct code_jump {
	uint64_t from, to;
	bool is_in_frame;      /* A frame is known to be there, so it cannot lead to a prologue. */
	bool may_be_tail_call; /* It has no condition, and no frame is known to be left behind. */
};

struct code_call {
	uint64_t to;
	bool meets_prologue;
};

/* Zeroed means empty. */
struct code_blocks {
	VECTOR(struct code_block) all;
	VECTOR(struct code_jump) jumps;
	VECTOR(struct code_call) calls;
};

/* Reads a span that no function reaches beyond. Spans come in the order of addresses. */
void code_blocks_add(struct code_blocks *blocks, const struct code *code, uint64_t start,
		     uint64_t end);
void code_blocks_free(struct code_blocks *blocks);
