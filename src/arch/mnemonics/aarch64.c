#include "arch/instruction_set.h"

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_JUMP, "b b.* bc.* br bra[ab]* cbz cbnz tbz tbnz", NULL },
	{ INSTRUCTION_CALL, "bl blr*", NULL },
	{ INSTRUCTION_RETURN, "ret* eret*", NULL },
	{ 0 },
};

const struct instruction_set aarch64_instructions = {
	.rules = rules,
	.comment_starts = "/",
	.word_size = 4,
};
