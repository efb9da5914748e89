/* What reperf knows about an architecture: one const table each, picked by the input. */
#pragma once

#include "arch/plt_stub.h"
#include "arch/unwind_row.h"

/* One register of a sample's register block. */
struct sampled_register {
	const char *name; /* As perf prints it. */
	uint8_t number;	  /* In an unwind row, or REGISTER_NONE. */
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	bool is_64;
	const char *const *uname_prefixes; /* Of `uname -m`; ends with NULL. */
	const char *const *triplets;	   /* Of GNU and Android toolchains; ends with NULL. */
	const struct arch *compat;	   /* What a 32-bit process on this kernel is, or NULL. */

	/* By bit of the sample's register mask. */
	const struct sampled_register *sampled_registers;
	size_t sampled_register_count;

	uint8_t pc, sp;
	uint8_t link;		   /* REGISTER_NONE where a call pushes its return address. */
	uint8_t frame_pointers[2]; /* What frames are addressed by, other than sp. */
	uint8_t dwarf_link;	   /* DWARF's number for REGISTER_SPECIAL_LINK, or 0. */
	uint8_t cfa_bias;

	/* How far before its return address a call instruction surely is. */
	uint8_t call_distance;
	/* The bits of a code address that say where it is, without signatures and mode bits. */
	uint64_t code_address_mask;

	/* Without a reader, stubs of this size follow the header in their relocations' order. */
	plt_stub_reader *read_plt_stub;
	uint8_t plt_header_size, plt_entry_size;
};

/* Each gives NULL for an architecture without a table. */
const struct arch *arch_from_elf(uint16_t machine, bool is_64);
const struct arch *arch_from_uname(const char *machine);
