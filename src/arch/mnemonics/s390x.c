#include "arch/instruction_set.h"

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_OTHER, "jnop jgnop bpp bprp bsa bsg bsm bakr", NULL },
	/* With a mask of 0 or register 0, nothing branches. */
	{ INSTRUCTION_OTHER, "bc bcr brc brcl", "0,*" },
	{ INSTRUCTION_OTHER, "b*r", "*%r0" },
	{ INSTRUCTION_OTHER, "b*r", "0" },
	{ INSTRUCTION_OTHER, "b*r", "*[ ,]0" },
	{ INSTRUCTION_CALL, "bras brasl bas basr bassm bal balr jas jasl", NULL },
	{ INSTRUCTION_JUMP, "bctr bctgr", NULL },
	{ INSTRUCTION_RETURN, "b*r", "*%r14" },
	{ INSTRUCTION_JUMP, "j* b*", NULL },
	/* Compare and branch. */
	{ INSTRUCTION_JUMP, "c[ri][jb]* c[gl][ri][jb]* clg[ri][jb]*", NULL },
	{ 0 },
};

const struct instruction_set s390x_instructions = {
	.rules = rules,
	.comment_starts = "#",
	.word_size = 1,
	.llvm_option = "--mcpu=arch14",
};
