#include "arch/instruction_set.h"

#include "base/alloc.h"
#include "base/strings.h"

#define PCADDU18I_SHIFT 18
#define ELF_FLAGS_LP64D_V1 0x43

static const struct mnemonic_rule rules[] = {
	{ INSTRUCTION_RETURN, "ret ertn", NULL },
	{ INSTRUCTION_RETURN, "jr", "$ra" },
	{ INSTRUCTION_RETURN, "jirl", "$zero, $ra, 0*" },
	{ INSTRUCTION_JUMP, "jirl", "$zero,*" },
	{ INSTRUCTION_CALL, "bl jirl", NULL },
	{ INSTRUCTION_JUMP, "b jr beq* bne* bl[te]* bg[te]* bceqz bcnez", NULL },
	{ 0 },
};

/* "pcaddu18i $ra, 2", then "jirl $ra, $ra, -64" or "jr $t0". */
static bool read_pcaddu18i_pair(const struct instruction_words *first,
				const struct instruction_words *second, uint64_t *target)
{
	const char *upper = strchr(first->operands, ',');
	const char *lower = strrchr(second->operands, ',');
	const char *base = strrchr(second->operands, '$');

	if (!string_equals(first->mnemonic, "pcaddu18i") || !upper || !base ||
	    strncmp(first->operands, base, (size_t)(upper - first->operands)) != 0)
		return false;
	*target = first->address + ((uint64_t)strtoll(upper + 1, NULL, 0) << PCADDU18I_SHIFT) +
		  (uint64_t)(lower ? strtoll(lower + 1, NULL, 0) : 0);
	return true;
}

const struct instruction_set loongarch_instructions = {
	.rules = rules,
	.comment_starts = "#",
	.has_targets_in_comments = true,
	.read_pair = read_pcaddu18i_pair,
	.word_size = 4,
	.elf_flags = ELF_FLAGS_LP64D_V1,
};
