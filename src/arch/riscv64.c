#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "pc", REGISTER_SPECIAL_PC },
	{ "ra", 1 },
	{ "sp", 2 },
	{ "gp", 3 },
	{ "tp", 4 },
	{ "t0", 5 },
	{ "t1", 6 },
	{ "t2", 7 },
	{ "s0", 8 },
	{ "s1", 9 },
	{ "a0", 10 },
	{ "a1", 11 },
	{ "a2", 12 },
	{ "a3", 13 },
	{ "a4", 14 },
	{ "a5", 15 },
	{ "a6", 16 },
	{ "a7", 17 },
	{ "s2", 18 },
	{ "s3", 19 },
	{ "s4", 20 },
	{ "s5", 21 },
	{ "s6", 22 },
	{ "s7", 23 },
	{ "s8", 24 },
	{ "s9", 25 },
	{ "s10", 26 },
	{ "s11", 27 },
	{ "t3", 28 },
	{ "t4", 29 },
	{ "t5", 30 },
	{ "t6", 31 },
};

/* li a7, rt_sigreturn; ecall */
static const struct signal_trampoline trampolines[] = {
	{ SIGINFO_SIZE + GENERIC_MCONTEXT_OFFSET, UNITS(4, 0x08b00893, 0x00000073) },
};

static const struct saved_registers saved_registers[] = { { 0, REGISTER_SPECIAL_PC, 1 },
							  { 1, 1, 31 } };

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.elf_machine = EM_RISCV,
	.is_64 = true,
	.uname_prefixes = NAMES("riscv64"),
	.triplets =
		NAMES("riscv64-linux-gnu", "riscv64-unknown-linux-gnu", "riscv64-linux-android"),
	SAMPLED_REGISTERS(registers),
	.instructions = &riscv_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 2,
	.link = 1,
	.frame_pointers = { 8, REGISTER_NONE },
	.call_distance = 1,
	.code_address_mask = UINT64_MAX,
	.plt_header_size = 32,
	.plt_entry_size = 16,
	.code = {
		.decode = riscv64_decode,
		.preserved_registers = REGISTER_RANGE(8, 9) | REGISTER_RANGE(18, 27),
		.alignment = 2,
		.call_sizes = { 4, 2 },
		.system_call_register = 17,
		.exit_call = 93,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 8, .link_offset = -16, .return_offset = -8, .cfa_offset = 0 },
	.chain_link = CHAIN_LINK_FOR_SLOT,
};
