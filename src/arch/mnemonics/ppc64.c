#include "arch/instruction_set.h"

#define ELF_ABI_VERSION 2

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_OTHER, "bcd* bperm* br[dhw]", NULL },
	{ INSTRUCTION_RETURN, "b*lr b*lr[+-] rfid rfscv hrfid", NULL },
	{ INSTRUCTION_JUMP, "bnl bnl[+-]", NULL },
	{ INSTRUCTION_CALL, "b*l b*l[+-] b*la b*la[+-]", NULL },
	{ INSTRUCTION_JUMP, "b*", NULL },
	{ 0 },
};

const struct instruction_set ppc64_instructions = {
	.rules = rules,
	.comment_starts = "#",
	.word_size = 1,
	.elf_flags = ELF_ABI_VERSION,
	.llvm_option = "--mcpu=pwr10",
};
