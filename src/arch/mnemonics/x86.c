#include "arch/instruction_set.h"

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_JUMP, "j* ljmp* loop* xbegin*", NULL },
	{ INSTRUCTION_CALL, "call* lcall*", NULL },
	{ INSTRUCTION_RETURN, "ret* lret* iret* sysret* sysexit*", NULL },
	{ 0 },
};

const struct instruction_set x86_instructions = {
	.rules = rules,
	.prefixes = "lock rep repe repz repne repnz bnd notrack xacquire xrelease data16 data32 "
		    "addr16 addr32 rex rex.* rex64 cs ds es fs gs ss",
	.comment_starts = "#",
	.word_size = 1,
	.styles = "att att-* intel intel-* intel64 amd64 x86-64 i386 i8086 addr* data* suffix",
};
