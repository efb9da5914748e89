#include "arch/tables.h"

/* Leaf functions park general registers in floating-point ones. */
static const struct sampled_register registers[] = {
	{ "R0", 0 },
	{ "R1", 1 },
	{ "R2", 2 },
	{ "R3", 3 },
	{ "R4", 4 },
	{ "R5", 5 },
	{ "R6", 6 },
	{ "R7", 7 },
	{ "R8", 8 },
	{ "R9", 9 },
	{ "R10", 10 },
	{ "R11", 11 },
	{ "R12", 12 },
	{ "R13", 13 },
	{ "R14", 14 },
	{ "R15", 15 },
	{ "FP0", 16 },
	{ "FP1", 20 },
	{ "FP2", 17 },
	{ "FP3", 21 },
	{ "FP4", 18 },
	{ "FP5", 22 },
	{ "FP6", 19 },
	{ "FP7", 23 },
	{ "FP8", 24 },
	{ "FP9", 28 },
	{ "FP10", 25 },
	{ "FP11", 29 },
	{ "FP12", 26 },
	{ "FP13", 30 },
	{ "FP14", 27 },
	{ "FP15", 31 },
	{ "MASK", REGISTER_NONE },
	{ "PC", REGISTER_SPECIAL_PC },
};

#define SAVE_AREA_SIZE 160
#define MCONTEXT_OFFSET 40

static const struct signal_trampoline trampolines[] = {
	/* svc sigreturn: the registers follow a sigcontext. */
	{ SAVE_AREA_SIZE + 16, UNITS(2, 0x0a77) },
	/* svc rt_sigreturn: room for that instruction, a siginfo_t, a ucontext_t. */
	{ SAVE_AREA_SIZE + 8 + SIGINFO_SIZE + MCONTEXT_OFFSET, UNITS(2, 0x0aad) },
};

static const struct saved_registers saved_registers[] = { { 1, REGISTER_SPECIAL_PC, 1 },
							  { 2, 0, 16 } };

const struct arch arch_s390x = {
	.name = "s390x",
	.elf_machine = EM_S390,
	.is_64 = true,
	.uname_prefixes = NAMES("s390x"),
	.triplets = NAMES("s390x-linux-gnu", "s390x-ibm-linux-gnu"),
	SAMPLED_REGISTERS(registers),
	.instructions = &s390x_instructions,
	.pc = REGISTER_SPECIAL_PC,
	.sp = 15,
	.link = 14,
	.frame_pointers = { 11, REGISTER_NONE },
	.cfa_bias = 160,
	.call_distance = 1,
	.code_address_mask = UINT64_MAX,
	.plt_header_size = 32,
	.plt_entry_size = 32,
	.code = {
		.decode = s390x_decode,
		.preserved_registers = REGISTER_RANGE(6, 13) | REGISTER_RANGE(24, 31),
		.alignment = 2,
		.call_sizes = { 6, 2, 4 },
		.system_call_register = 1,
		.exit_call = 1,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 15, .return_offset = 112, .is_back_chain = true },
};
