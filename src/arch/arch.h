/* What reperf knows about an architecture: one const table each, picked by the input. */
#pragma once

#include "arch/instruction.h"
#include "arch/instruction_set.h"
#include "arch/plt_stub.h"
#include "arch/unwind_row.h"

/* One register of a sample's register block. */
struct sampled_register {
	const char *name; /* As perf prints it; NULL for a bit that has no meaning. */
	uint8_t number;	  /* In an unwind row, or REGISTER_NONE. */
};

/* What it takes to read a function's code. */
struct arch_code {
	instruction_decoder *decode;
	uint64_t preserved_registers; /* By calls; a bit for each, but none for sp. */
	uint8_t alignment;
	uint8_t call_sizes[8]; /* The likeliest first; ends with 0. */
	bool is_little_endian; /* Even in a big-endian file. */
	bool has_thumb;
	uint8_t system_call_register; /* Holds the call's number. */
	uint16_t exit_call;
};

/* The code that a signal handler returns to. */
struct signal_trampoline {
	uint16_t registers_offset; /* From sp to the first slot of the interrupted registers. */
	uint8_t unit_size, unit_count;
	uint32_t units[9];
	bool moves_sp; /* The offset holds at its first instruction only. */
};

/* Registers first to first + count - 1 lie in consecutive slots. */
struct saved_registers {
	uint8_t slot, first, count;
};

struct arch_signals {
	const struct signal_trampoline *trampolines;
	size_t trampoline_count;
	const struct saved_registers *runs;
	size_t run_count;
	uint8_t slot_size;
};

/* A frame that is linked to its caller's through a pointer. */
struct frame_record {
	uint8_t base; /* The register that points to it, or REGISTER_NONE. */
	int8_t link_offset, return_offset, cfa_offset; /* From that pointer. */
	bool is_back_chain; /* The link is the caller's sp, and return_offset counts from that. */
};

/* Where the kernel lists the link register in a chain. */
enum chain_link {
	CHAIN_LINK_OMITTED,
	CHAIN_LINK_BEFORE_SLOT, /* After the leaf, and before the first saved return address. */
	CHAIN_LINK_FOR_SLOT,	/* In that address's place. */
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	bool is_64;
	const char *const *uname_prefixes; /* Of `uname -m`; ends with NULL. */
	const char *const *triplets;	   /* Of GNU and Android toolchains; ends with NULL. */
	const struct arch *compat;	   /* What a 32-bit process on this kernel is, or NULL. */

	const struct instruction_set *instructions;

	/* By bit of the sample's register mask. */
	const struct sampled_register *sampled_registers;
	size_t sampled_register_count;

	uint8_t pc, sp;
	uint8_t link;		   /* REGISTER_NONE where a call pushes its return address. */
	uint8_t frame_pointers[2]; /* What frames are addressed by, other than sp. */
	uint8_t dwarf_special;	   /* DWARF's number for the register in slot 32, or 0. */
	bool has_vector_length;	   /* That register is REGISTER_VECTOR_LENGTH. */
	uint8_t cfa_bias;

	/* How far before its return address a call instruction surely is. */
	uint8_t call_distance;
	/* A saved return address may have a signature, in the bits that the kernel leaves unused.
	 */
	bool signs_addresses;
	/* The bits of a code address that say where it is, without mode bits. */
	uint64_t code_address_mask;

	/* Without a reader, stubs of this size follow the header in their relocations' order. */
	plt_stub_reader *read_plt_stub;
	uint8_t plt_header_size, plt_entry_size;

	struct arch_code code;
	struct arch_signals signals;
	struct frame_record frame_record;
	enum chain_link chain_link;
};

static inline int arch_word_size(const struct arch *arch)
{
	return arch->is_64 ? 8 : 4;
}

/* What a call puts on the stack. */
static inline int arch_call_push_size(const struct arch *arch)
{
	return arch->link == REGISTER_NONE ? arch_word_size(arch) : 0;
}

static inline uint8_t arch_return_register(const struct arch *arch)
{
	return arch->link == REGISTER_NONE ? arch->pc : arch->link;
}

/* The slot of a DWARF register number, or REGISTER_NONE. */
uint8_t register_from_dwarf(const struct arch *arch, uint64_t number);
/* The row at a function's first instruction. */
void arch_row_at_call(const struct arch *arch, struct unwind_row *row);

/* Each gives NULL for an architecture without a table. */
const struct arch *arch_from_elf(uint16_t machine, bool is_64);
const struct arch *arch_from_uname(const char *machine);
