#include "arch/tables.h"
#include "base/strings.h"

/* A 64-bit architecture comes before the 32-bit one whose names start the same. */
static const struct arch *const architectures[] = {
	&arch_x86_64, &arch_i386,    &arch_aarch64, &arch_arm,	&arch_s390x,
	&arch_ppc64,  &arch_riscv64, &arch_mips64,  &arch_mips, &arch_loongarch64,
};

const struct arch *arch_from_elf(uint16_t machine, bool is_64)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		if (architectures[i]->elf_machine == machine && architectures[i]->is_64 == is_64)
			return architectures[i];
	}
	return NULL;
}

const struct arch *arch_from_uname(const char *machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++) {
		for (const char *const *name = architectures[i]->uname_prefixes; *name; name++) {
			if (string_starts_with(machine, *name))
				return architectures[i];
		}
	}
	return NULL;
}

void arch_row_at_call(const struct arch *arch, struct unwind_row *row)
{
	*row = (struct unwind_row){
		.cfa = { .base = arch->sp, .offset = arch_call_push_size(arch) + arch->cfa_bias },
		.return_register = arch_return_register(arch),
	};
	if (arch->link == REGISTER_NONE)
		row->registers[arch->pc] =
			(struct place){ PLACE_AT_CFA, .offset = -arch_call_push_size(arch) };
}

uint8_t register_from_dwarf(const struct arch *arch, uint64_t number)
{
	if (number < REGISTER_SPECIAL_LINK)
		return (uint8_t)number;
	return number == arch->dwarf_special ? REGISTER_SPECIAL_LINK : REGISTER_NONE;
}
