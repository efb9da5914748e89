/* Pieces of code wrapped in the smallest ELF file that both GNU's and LLVM's objdump accept. */
#pragma once

#include "arch/arch.h"
#include "base/buffer.h"
#include "base/cursor.h"

/* Every symbol is named by this and its address in hex, so objdump's <NAME+OFFSET> is a number. */
#define CODE_SYMBOL_PREFIX "_at_"

/* From here on the bytes are ARM ("$a"), Thumb ("$t"), other code ("$x") or data ("$d"). */
struct code_mapping {
	uint64_t address;
	const char *name;
};

struct code_piece {
	uint64_t address;
	struct bytes bytes;
	bool is_thumb;
	const struct code_mapping *mappings; /* Those inside the piece, by address. */
	size_t mapping_count;
};

/* What the code was built for. */
struct code_target {
	const struct arch *arch; /* NULL if we have no table for it. */
	uint16_t machine;
	uint32_t flags;
	bool is_64, big_endian;
	/* The section that lists the processor's extensions, if any. */
	const char *attributes_name;
	uint32_t attributes_type;
	struct bytes attributes;
};

/* Each piece becomes a section, in order. */
void code_elf_write(const struct code_target *target, const struct code_piece *pieces, size_t count,
		    struct buffer *out);
