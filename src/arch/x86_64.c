#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "AX", 0 },
	{ "BX", 3 },
	{ "CX", 2 },
	{ "DX", 1 },
	{ "SI", 4 },
	{ "DI", 5 },
	{ "BP", 6 },
	{ "SP", 7 },
	{ "IP", 16 },
	{ "FLAGS", REGISTER_NONE },
	{ "CS", REGISTER_NONE },
	{ "SS", REGISTER_NONE },
	{ "DS", REGISTER_NONE },
	{ "ES", REGISTER_NONE },
	{ "FS", REGISTER_NONE },
	{ "GS", REGISTER_NONE },
	{ "R8", 8 },
	{ "R9", 9 },
	{ "R10", 10 },
	{ "R11", 11 },
	{ "R12", 12 },
	{ "R13", 13 },
	{ "R14", 14 },
	{ "R15", 15 },
};

/* The handler's return leaves sp at a ucontext_t. */
#define MCONTEXT_OFFSET 40

static const struct signal_trampoline trampolines[] = {
	/* mov $rt_sigreturn, %rax or %eax; syscall */
	{ MCONTEXT_OFFSET, UNITS(1, 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05) },
	{ MCONTEXT_OFFSET, UNITS(1, 0xb8, 15, 0, 0, 0, 0x0f, 0x05) },
};

static const struct saved_registers saved_registers[] = { { 0, 8, 8 },	{ 8, 5, 1 },  { 9, 4, 1 },
							  { 10, 6, 1 }, { 11, 3, 1 }, { 12, 1, 1 },
							  { 13, 0, 1 }, { 14, 2, 1 }, { 15, 7, 1 },
							  { 16, 16, 1 } };

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.elf_machine = EM_X86_64,
	.is_64 = true,
	.uname_prefixes = NAMES("x86_64", "amd64"),
	.triplets = NAMES("x86_64-linux-gnu", "x86_64-pc-linux-gnu", "x86_64-unknown-linux-gnu",
			  "x86_64-linux-android"),
	.compat = &arch_i386,
	SAMPLED_REGISTERS(registers),
	.instructions = &x86_instructions,
	.pc = 16,
	.sp = 7,
	.link = REGISTER_NONE,
	.frame_pointers = { 6, 3 },
	.call_distance = 1,
	.code_address_mask = UINT64_MAX,
	.read_plt_stub = x86_64_read_plt_stub,
	.code = {
		.decode = x86_64_decode,
		.preserved_registers = REGISTER_BIT(3) | REGISTER_BIT(6) | REGISTER_RANGE(12, 15),
		.alignment = 1,
		.call_sizes = { 5, 2, 3, 6, 7, 4, 8 },
		.system_call_register = 0,
		.exit_call = 60,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 6, .link_offset = 0, .return_offset = 8, .cfa_offset = 16 },
};
