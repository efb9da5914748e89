/* Disassembly by whichever objdump knows the target. Any thread may ask. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "toolchain/code_elf.h"

/* The strings are borrowed, and NULL if not given. */
struct objdump_options {
	const char *program;
	const char *style;	/* For its -M. */
	bool is_style_optional; /* A setting for all targets, which some have no use for. */
};

struct objdump_line {
	uint64_t address;
	size_t piece;
	const char *text; /* What follows the address. */
};

/* Zeroed means empty. */
struct disassembly {
	VECTOR(struct objdump_line) lines; /* By piece, then by address; each inside its piece. */
	struct buffer output;
};

struct objdump;

struct objdump *objdump_new(const struct objdump_options *options);
void objdump_free(struct objdump *objdump); /* Accepts NULL. */

/* No piece may be empty. Free *out also after a failure. */
bool objdump_run(struct objdump *objdump, const struct code_target *target,
		 const struct code_piece *pieces, size_t count, struct disassembly *out,
		 struct error *err);
void disassembly_free(struct disassembly *disassembly);
