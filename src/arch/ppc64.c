#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "r0", 0 },
	{ "r1", 1 },
	{ "r2", 2 },
	{ "r3", 3 },
	{ "r4", 4 },
	{ "r5", 5 },
	{ "r6", 6 },
	{ "r7", 7 },
	{ "r8", 8 },
	{ "r9", 9 },
	{ "r10", 10 },
	{ "r11", 11 },
	{ "r12", 12 },
	{ "r13", 13 },
	{ "r14", 14 },
	{ "r15", 15 },
	{ "r16", 16 },
	{ "r17", 17 },
	{ "r18", 18 },
	{ "r19", 19 },
	{ "r20", 20 },
	{ "r21", 21 },
	{ "r22", 22 },
	{ "r23", 23 },
	{ "r24", 24 },
	{ "r25", 25 },
	{ "r26", 26 },
	{ "r27", 27 },
	{ "r28", 28 },
	{ "r29", 29 },
	{ "r30", 30 },
	{ "r31", 31 },
	{ "nip", REGISTER_SPECIAL_PC },
	{ "msr", REGISTER_NONE },
	{ "orig_r3", REGISTER_NONE },
	{ "ctr", REGISTER_NONE },
	{ "link", REGISTER_SPECIAL_LINK },
	{ "xer", REGISTER_NONE },
	{ "ccr", REGISTER_NONE },
	{ "softe", REGISTER_NONE },
	{ "trap", REGISTER_NONE },
	{ "dar", REGISTER_NONE },
	{ "dsisr", REGISTER_NONE },
	{ "sier", REGISTER_NONE },
	{ "mmcra", REGISTER_NONE },
};

#define DUMMY_FRAME_SIZE 128
#define GP_REGS_OFFSET 232 /* In a ucontext_t. */

/* addi r1, r1, 128; li r0, rt_sigreturn; sc */
static const struct signal_trampoline trampolines[] = {
	{ DUMMY_FRAME_SIZE + GP_REGS_OFFSET, UNITS(4, 0x38210080, 0x380000ac, 0x44000002), .moves_sp = true },
	{ GP_REGS_OFFSET, UNITS(4, 0x380000ac, 0x44000002) },
};

static const struct saved_registers saved_registers[] = { {0,0,32},{32,REGISTER_SPECIAL_PC,1},{36,REGISTER_SPECIAL_LINK,1} };

const struct arch arch_ppc64 = {
	.name = "ppc64",
	.elf_machine = EM_PPC64,
	.is_64 = true,
	.uname_prefixes = NAMES("ppc64"),
	.triplets = NAMES("powerpc64le-linux-gnu", "powerpc64-linux-gnu"),
	SAMPLED_REGISTERS(registers),
	.pc = REGISTER_SPECIAL_PC,
	.sp = 1,
	.link = REGISTER_SPECIAL_LINK,
	.frame_pointers = { 31, REGISTER_NONE },
	.dwarf_link = 65,
	.call_distance = 1,
	.code_address_mask = UINT64_MAX,
	.code = {
		.decode = ppc64_decode,
		.preserved_registers = REGISTER_RANGE(14, 31),
		.alignment = 4,
		.call_sizes = { 4 },
		.system_call_register = 0,
		.exit_call = 1,
	},
	SIGNALS(trampolines, saved_registers, 8),
	.frame_record = { .base = 1, .return_offset = 16, .is_back_chain = true },
};
