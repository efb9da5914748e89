#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "PC", REGISTER_SPECIAL_PC },
	{ "$1", 1 },
	{ "$2", 2 },
	{ "$3", 3 },
	{ "$4", 4 },
	{ "$5", 5 },
	{ "$6", 6 },
	{ "$7", 7 },
	{ "$8", 8 },
	{ "$9", 9 },
	{ "$10", 10 },
	{ "$11", 11 },
	{ "$12", 12 },
	{ "$13", 13 },
	{ "$14", 14 },
	{ "$15", 15 },
	{ "$16", 16 },
	{ "$17", 17 },
	{ "$18", 18 },
	{ "$19", 19 },
	{ "$20", 20 },
	{ "$21", 21 },
	{ "$22", 22 },
	{ "$23", 23 },
	{ "$24", 24 },
	{ "$25", 25 },
	{ "$26", 26 },
	{ "$27", 27 },
	{ "$28", 28 },
	{ "$29", 29 },
	{ "$30", 30 },
	{ "$31", 31 },
};

/* Every signal frame starts with room for arguments and for a trampoline. */
#define FRAME_HEADER_SIZE 24

/* li v0, rt_sigreturn; syscall */
static const struct signal_trampoline trampolines[] = {
	{ FRAME_HEADER_SIZE + SIGINFO_SIZE + 40, UNITS(4, 0x2402145b, 0x0000000c) },
};

static const struct saved_registers saved_registers[] = { { 0, 0, 32 },
							  { 72, REGISTER_SPECIAL_PC, 1 } };

const struct arch arch_mips64 = {
	.name = "mips64",
	.elf_machine = EM_MIPS,
	.is_64 = true,
	.uname_prefixes = NAMES("mips64"),
	.triplets = NAMES("mips64el-linux-gnuabi64", "mips64-linux-gnuabi64", "mips-linux-gnu",
			  "mips64el-linux-android", "mipsel-linux-android"),
	.compat = &arch_mips,
	SAMPLED_REGISTERS(registers),
	.instructions = &mips_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 29,
	.link = 31,
	.frame_pointers = { 30, REGISTER_NONE },
	.call_distance = 5 /* Before the delay slot. */,
	.code_address_mask = UINT64_MAX,
	.plt_header_size = 32,
	.plt_entry_size = 16,
	.code = {
		.decode = mips64_decode,
		.preserved_registers = REGISTER_RANGE(16, 23) | REGISTER_BIT(28) | REGISTER_BIT(30),
		.alignment = 4,
		.call_sizes = { 8 },
		.system_call_register = 2,
		.exit_call = 5058,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = REGISTER_NONE },
};

/* li v0, sigreturn or rt_sigreturn; syscall. The pc follows two words of the sigcontext. */
static const struct signal_trampoline o32_trampolines[] = {
	{ FRAME_HEADER_SIZE + 8, UNITS(4, 0x24021017, 0x0000000c) },
	{ FRAME_HEADER_SIZE + SIGINFO_SIZE + 24 + 8, UNITS(4, 0x24021061, 0x0000000c) },
};

static const struct saved_registers o32_saved_registers[] = { { 0, REGISTER_SPECIAL_PC, 1 },
							      { 1, 0, 32 } };

const struct arch arch_mips = {
	.name = "mips",
	.elf_machine = EM_MIPS,
	.is_64 = false,
	.uname_prefixes = NAMES("mips"),
	.triplets = NAMES("mipsel-linux-gnu", "mips-linux-gnu", "mipsel-linux-android"),
	SAMPLED_REGISTERS(registers),
	.instructions = &mips_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 29,
	.link = 31,
	.frame_pointers = { 30, REGISTER_NONE },
	.call_distance = 5 /* Before the delay slot. */,
	.code_address_mask = UINT32_MAX,
	.plt_header_size = 32,
	.plt_entry_size = 16,
	.code = {
		.decode = mips_decode,
		.preserved_registers = REGISTER_RANGE(16, 23) | REGISTER_BIT(30),
		.alignment = 4,
		.call_sizes = { 8 },
		.system_call_register = 2,
		.exit_call = 4001,
	},
	SIGNALS(o32_trampolines, o32_saved_registers, 8),
	.frame_record = { .base = REGISTER_NONE },
};
