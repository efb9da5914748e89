#include "arch/instruction_set.h"

#include <elf.h>

#include "base/alloc.h"
#include "base/strings.h"

#define AUIPC_SHIFT 12

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_RETURN, "ret mret sret cm.popret*", NULL },
	{ INSTRUCTION_RETURN, "jr c.jr", "ra" },
	{ INSTRUCTION_RETURN, "jalr", "zero,*0(ra)" },
	{ INSTRUCTION_JUMP, "jal jalr", "zero,*" },
	{ INSTRUCTION_CALL, "jal jalr c.jal c.jalr", NULL },
	{ INSTRUCTION_JUMP, "j jr c.j c.jr beq* bne* bl[te]* bg[te]* c.beqz c.bnez", NULL },
	{ 0 },
};

/* "auipc ra,0x12", then "jalr -64(ra)", "jalr t0,8(ra)" or "jalr ra". */
static bool read_auipc_pair(const struct instruction_words *first,
			    const struct instruction_words *second, uint64_t *target)
{
	const char *upper = strchr(first->operands, ',');
	const char *comma = strrchr(second->operands, ',');
	const char *last = comma ? comma + 1 + strspn(comma + 1, " ") : second->operands;
	const char *bracket = strchr(last, '(');
	const char *base = bracket ? bracket + 1 : last;
	size_t length = strcspn(base, ") ");

	if (!string_equals(first->mnemonic, "auipc") || upper != first->operands + length ||
	    strncmp(first->operands, base, length) != 0)
		return false;
	*target = first->address +
		  (uint64_t)(int32_t)((uint32_t)strtoull(upper + 1, NULL, 0) << AUIPC_SHIFT) +
		  (uint64_t)(bracket ? strtoll(last, NULL, 0) : 0);
	return true;
}

const struct instruction_set riscv_instructions = {
	.rules = rules,
	.comment_starts = "#",
	.read_pair = read_auipc_pair,
	.word_size = 4,
	.elf_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE,
	.llvm_option = "--mattr=+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs",
};
