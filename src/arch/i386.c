#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "AX", 0 },
	{ "BX", 3 },
	{ "CX", 1 },
	{ "DX", 2 },
	{ "SI", 6 },
	{ "DI", 7 },
	{ "BP", 5 },
	{ "SP", 4 },
	{ "IP", 8 },
	{ "FLAGS", REGISTER_NONE },
	{ "CS", REGISTER_NONE },
	{ "SS", REGISTER_NONE },
	{ "DS", REGISTER_NONE },
	{ "ES", REGISTER_NONE },
	{ "FS", REGISTER_NONE },
	{ "GS", REGISTER_NONE },
};

#define SEGMENT_REGISTERS_SIZE 16
#define MCONTEXT_OFFSET 20

static const struct signal_trampoline trampolines[] = {
	/* pop %eax; mov $sigreturn, %eax; int $0x80. Above the signal's number, a sigcontext. */
	{ 4 + SEGMENT_REGISTERS_SIZE, UNITS(1, 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80),
	  .moves_sp = true },
	{ SEGMENT_REGISTERS_SIZE, UNITS(1, 0xb8, 119, 0, 0, 0, 0xcd, 0x80) },
	/* mov $rt_sigreturn, %eax; int $0x80. Three arguments, a siginfo_t, a ucontext_t. */
	{ 12 + SIGINFO_SIZE + MCONTEXT_OFFSET + SEGMENT_REGISTERS_SIZE,
	  UNITS(1, 0xb8, 173, 0, 0, 0, 0xcd, 0x80) },
};

static const struct saved_registers saved_registers[] = { { 0, 7, 1 }, { 1, 6, 1 }, { 2, 5, 1 },
							  { 3, 4, 1 }, { 4, 3, 1 }, { 5, 2, 1 },
							  { 6, 1, 1 }, { 7, 0, 1 }, { 10, 8, 1 } };

const struct arch arch_i386 = {
	.name = "i386",
	.elf_machine = EM_386,
	.is_64 = false,
	.uname_prefixes = NAMES("i386", "i486", "i586", "i686", "x86"),
	.triplets = NAMES("i686-linux-gnu", "i386-linux-gnu", "i686-pc-linux-gnu",
			  "i686-linux-android", "x86_64-linux-gnu"),
	SAMPLED_REGISTERS(registers),
	.instructions = &x86_instructions,
	.pc = 8,
	.sp = 4,
	.link = REGISTER_NONE,
	.frame_pointers = { 5, 3 },
	.call_distance = 1,
	.code_address_mask = UINT32_MAX,
	.read_plt_stub = i386_read_plt_stub,
	.code = {
		.decode = i386_decode,
		.preserved_registers = REGISTER_BIT(3) | REGISTER_RANGE(5, 7),
		.alignment = 1,
		.call_sizes = { 5, 2, 3, 6, 7, 4 },
		.system_call_register = 0,
		.exit_call = 1,
	},
	SIGNALS(trampolines, saved_registers, 4),
	.frame_record = { .base = 5, .link_offset = 0, .return_offset = 4, .cfa_offset = 8 },
};
