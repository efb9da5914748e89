#include "arch/instruction_set.h"

#include <elf.h>

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_RETURN, "jr jr.hb jrc", "*ra" },
	{ INSTRUCTION_RETURN, "eret* deret", NULL },
	{ INSTRUCTION_CALL, "jal* jialc bal balc b??zal*", NULL },
	{ INSTRUCTION_JUMP,
	  "j jr* jic b bc bc[12]* beq* bne bne[lcz]* bg[et]* bl[et]* bovc bnvc "
	  "bz.* bnz.* bbit* bposge*",
	  NULL },
	{ 0 },
};

const struct instruction_set mips_instructions = {
	.rules = rules,
	.word_size = 4,
	.elf_flags = EF_MIPS_ARCH_64R2,
	.llvm_option = "--mattr=+mips64r2",
};
