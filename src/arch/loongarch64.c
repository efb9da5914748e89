#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "PC", REGISTER_SPECIAL_PC },
	{ "%r1", 1 },
	{ "%r2", 2 },
	{ "%r3", 3 },
	{ "%r4", 4 },
	{ "%r5", 5 },
	{ "%r6", 6 },
	{ "%r7", 7 },
	{ "%r8", 8 },
	{ "%r9", 9 },
	{ "%r10", 10 },
	{ "%r11", 11 },
	{ "%r12", 12 },
	{ "%r13", 13 },
	{ "%r14", 14 },
	{ "%r15", 15 },
	{ "%r16", 16 },
	{ "%r17", 17 },
	{ "%r18", 18 },
	{ "%r19", 19 },
	{ "%r20", 20 },
	{ "%r21", 21 },
	{ "%r22", 22 },
	{ "%r23", 23 },
	{ "%r24", 24 },
	{ "%r25", 25 },
	{ "%r26", 26 },
	{ "%r27", 27 },
	{ "%r28", 28 },
	{ "%r29", 29 },
	{ "%r30", 30 },
	{ "%r31", 31 },
};

/* li.w $a7, rt_sigreturn, as ori or addi.w; syscall 0 */
static const struct signal_trampoline trampolines[] = {
	{ SIGINFO_SIZE + GENERIC_MCONTEXT_OFFSET, UNITS(4, 0x03822c0b, 0x002b0000) },
	{ SIGINFO_SIZE + GENERIC_MCONTEXT_OFFSET, UNITS(4, 0x02822c0b, 0x002b0000) },
};

static const struct saved_registers saved_registers[] = { { 0, REGISTER_SPECIAL_PC, 1 },
							  { 1, 0, 32 } };

const struct arch arch_loongarch64 = {
	.name = "loongarch64",
	.elf_machine = EM_LOONGARCH,
	.is_64 = true,
	.uname_prefixes = NAMES("loongarch64"),
	.triplets = NAMES("loongarch64-linux-gnu", "loongarch64-unknown-linux-gnu"),
	SAMPLED_REGISTERS(registers),
	.instructions = &loongarch_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 3,
	.link = 1,
	.frame_pointers = { 22, REGISTER_NONE },
	.call_distance = 1,
	.code_address_mask = UINT64_MAX,
	.plt_header_size = 32,
	.plt_entry_size = 16,
	.code = {
		.decode = loongarch64_decode,
		.preserved_registers = REGISTER_RANGE(22, 31),
		.alignment = 4,
		.call_sizes = { 4 },
		.system_call_register = 11,
		.exit_call = 93,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 22, .link_offset = -16, .return_offset = -8, .cfa_offset = 0 },
};
