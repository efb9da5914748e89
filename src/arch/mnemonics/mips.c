#include "arch/instruction_set.h"

#include <elf.h>

#include "base/alloc.h"
#include "base/strings.h"

/* gp points this far into the GOT. */
#define GP_BIAS 0x7ff0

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

/* "ld t9,-32576(gp)", and later "jalr t9". */
static enum slot_load read_got_load(const struct instruction_words *earlier,
				    const struct instruction_words *call, uint64_t *offset)
{
	size_t length = strlen(call->operands);

	if (!string_starts_with(earlier->operands, call->operands) ||
	    earlier->operands[length] != ',')
		return SLOT_UNRELATED;
	if ((!string_equals(earlier->mnemonic, "ld") && !string_equals(earlier->mnemonic, "lw")) ||
	    !string_ends_with(earlier->operands, "gp)"))
		return SLOT_UNKNOWN;
	*offset = GP_BIAS + (uint64_t)strtoll(earlier->operands + length + 1, NULL, 0);
	return SLOT_LOADED;
}

const struct instruction_set mips_instructions = {
	.rules = rules,
	.read_slot_load = read_got_load,
	.word_size = 4,
	.elf_flags = EF_MIPS_ARCH_64R2,
	.styles = "no-aliases msa virt xpa ginv loongson-* gpr-* fpr-* cp0-* hwr-* reg-*",
	.llvm_option = "--mattr=+mips64r2",
};
