#include "unwind/rows/python_trampoline.h"

#include "base/strings.h"

#define ROUTINE(machine, code) \
	{ \
		machine, sizeof(code) - 1, code \
	}

#define X86_BRANCH_TARGET "\xf3\x0f\x1e\xfa"
/* sub $8, %rsp; call *%rcx; add $8, %rsp; ret */
#define X86_FRAMELESS "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
/* push %rbp; mov %rsp, %rbp; call *%rcx; pop %rbp; ret */
#define X86_FRAMED "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"
/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x3; ldp x29, x30, [sp], 16 */
#define AARCH64_BODY "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6\xfd\x7b\xc1\xa8"
#define AARCH64_SIGN "\x3f\x23\x03\xd5"
#define AARCH64_AUTHENTICATE "\xbf\x23\x03\xd5"
#define AARCH64_RETURN "\xc0\x03\x5f\xd6"
/* addi sp, sp, -16; sd ra, 8(sp); jalr a3; ld ra, 8(sp); addi sp, sp, 16; ret */
#define RISCV_COMPRESSED "\x41\x11\x06\xe4\x82\x96\xa2\x60\x41\x01\x82\x80"

/* As the versions of Python/asm_trampoline.S assemble. No two of one machine are of one size. */
static const struct {
	uint16_t machine;
	uint8_t size;
	const char *code;
} routines[] = {
	ROUTINE(EM_X86_64, X86_FRAMELESS),
	ROUTINE(EM_X86_64, X86_BRANCH_TARGET X86_FRAMELESS),
	ROUTINE(EM_X86_64, X86_FRAMED),
	ROUTINE(EM_X86_64, X86_BRANCH_TARGET X86_FRAMED),
	ROUTINE(EM_AARCH64, AARCH64_BODY AARCH64_RETURN),
	ROUTINE(EM_AARCH64, AARCH64_SIGN AARCH64_BODY AARCH64_AUTHENTICATE AARCH64_RETURN),
	ROUTINE(EM_RISCV, RISCV_COMPRESSED),
};

struct bytes python_trampoline_code(const struct arch *arch, const struct symbol *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(routines); i++) {
		if (routines[i].machine == arch->elf_machine &&
		    routines[i].size == function->end - function->start &&
		    string_starts_with(function->name, "py::"))
			return (struct bytes){ (const uint8_t *)routines[i].code,
					       routines[i].size };
	}
	return (struct bytes){ 0 };
}
