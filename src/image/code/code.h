/* A stretch of machine code, and the questions that one instruction answers. */
#pragma once

#include "arch/arch.h"
#include "image/elf/file.h"

struct code {
	const struct arch *arch;
	struct bytes bytes;
	uint64_t address; /* Of the first byte. */
	bool big_endian;  /* The file's byte order. */
};

/* The executable segment that holds an address. False if none does, or the machine is unknown. */
bool code_in_elf(const struct elf_file *elf, uint64_t address, struct code *out);
/* Reads in the byte order of instructions. */
struct cursor code_cursor(const struct code *code, uint64_t address);
/* Outside the code, the flow is FLOW_STOP. */
void code_decode(const struct code *code, uint64_t address, struct decoder_mode mode,
		 struct instruction *in);
/* The same. It gives the size as a disassembler counts it, without a delay slot; 0 for no code. */
size_t code_decode_one(const struct code *code, uint64_t address, struct decoder_mode mode,
		       struct instruction *in);
/* Finds a call that would return to this address. */
bool code_call_before(const struct code *code, uint64_t address, bool is_thumb,
		      struct instruction *call);
/* The start of the function that a direct call enters. */
uint64_t code_call_destination(const struct code *code, const struct instruction *call);
/* i386 code calls a tiny function to learn its own address. Makes such a call a plain write. */
bool code_inline_pc_thunk(const struct code *code, struct instruction *call);
/* Whether an address is in a word of data that ARM code before it loads. */
bool code_is_literal(const struct code *code, uint64_t address, bool is_thumb);
/* Tells Thumb from ARM by the look of the code, for want of a symbol. */
bool code_looks_like_thumb(const struct code *code, uint64_t address);
