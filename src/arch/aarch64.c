#include "arch/tables.h"

/* SVE's vector length, in units of 8 bytes. perf and DWARF give it the same number. */
#define VG 46

static const struct sampled_register registers[] = {
	{ "x0", 0 },
	{ "x1", 1 },
	{ "x2", 2 },
	{ "x3", 3 },
	{ "x4", 4 },
	{ "x5", 5 },
	{ "x6", 6 },
	{ "x7", 7 },
	{ "x8", 8 },
	{ "x9", 9 },
	{ "x10", 10 },
	{ "x11", 11 },
	{ "x12", 12 },
	{ "x13", 13 },
	{ "x14", 14 },
	{ "x15", 15 },
	{ "x16", 16 },
	{ "x17", 17 },
	{ "x18", 18 },
	{ "x19", 19 },
	{ "x20", 20 },
	{ "x21", 21 },
	{ "x22", 22 },
	{ "x23", 23 },
	{ "x24", 24 },
	{ "x25", 25 },
	{ "x26", 26 },
	{ "x27", 27 },
	{ "x28", 28 },
	{ "x29", 29 },
	{ "lr", 30 },
	{ "sp", 31 },
	{ "pc", REGISTER_SPECIAL_PC },
	[VG] = { "vg", REGISTER_VECTOR_LENGTH },
};

/* mov x8, #rt_sigreturn; svc #0. The registers follow the fault's address. */
static const struct signal_trampoline trampolines[] = {
	{ SIGINFO_SIZE + GENERIC_MCONTEXT_OFFSET + 8, UNITS(4, 0xd2801168, 0xd4000001) },
};

static const struct saved_registers saved_registers[] = { { 0, 0, 32 },
							  { 32, REGISTER_SPECIAL_PC, 1 } };

const struct arch arch_aarch64 = {
	.name = "aarch64",
	.elf_machine = EM_AARCH64,
	.is_64 = true,
	.uname_prefixes = NAMES("aarch64", "arm64", "armv8l"),
	.triplets = NAMES("aarch64-linux-gnu", "aarch64-none-linux-gnu", "aarch64-linux-android"),
	.compat = &arch_arm,
	SAMPLED_REGISTERS(registers),
	.instructions = &aarch64_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 31,
	.link = 30,
	.frame_pointers = { 29, REGISTER_NONE },
	.call_distance = 1,
	.dwarf_special = VG,
	.has_vector_length = true,
	.code_address_mask = (UINT64_C(1) << 52) - 1,
	.signs_addresses = true,
	.read_plt_stub = aarch64_read_plt_stub,
	.code = {
		.decode = aarch64_decode,
		.preserved_registers = REGISTER_RANGE(19, 29),
		.alignment = 4,
		.call_sizes = { 4 },
		.is_little_endian = true,
		.system_call_register = 8,
		.exit_call = 93,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 29, .link_offset = 0, .return_offset = 8, .cfa_offset = 16 },
};
