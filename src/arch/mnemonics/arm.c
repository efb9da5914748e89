#include "arch/instruction_set.h"

#include <elf.h>

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_RETURN, "bx*", "lr" },
	{ INSTRUCTION_RETURN, "pop* ldm*", "*pc}*" },
	{ INSTRUCTION_RETURN, "ldr*", "pc, \\[sp*" },
	{ INSTRUCTION_RETURN, "mov* subs*", "pc, lr*" },
	/* b with the condition lo, ls, lt or le is not bl. */
	{ INSTRUCTION_JUMP,
	  "b b.[nw] bl[oste] bl[oste].[nw] beq* bne* bc[sc]* bh[si]* bmi* bpl* "
	  "bv[sc]* bg[et]* bal* bx* cbz cbnz tb[bh]*",
	  NULL },
	{ INSTRUCTION_JUMP, "ldr* mov* add* sub*", "pc,*" },
	{ INSTRUCTION_CALL, "bl*", NULL },
	{ 0 },
};

const struct instruction_set arm_instructions = {
	.rules = rules,
	.comment_starts = "@;",
	.word_size = 4,
	.elf_flags = EF_ARM_EABI_VER5,
	.llvm_option = "--mattr=+armv8-a",
};
