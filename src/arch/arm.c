#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "r0", 0 },  { "r1", 1 },  { "r2", 2 },  { "r3", 3 },	{ "r4", 4 },   { "r5", 5 },
	{ "r6", 6 },  { "r7", 7 },  { "r8", 8 },  { "r9", 9 },	{ "r10", 10 }, { "fp", 11 },
	{ "ip", 12 }, { "sp", 13 }, { "lr", 14 }, { "pc", 15 },
};

/* In a ucontext_t, the registers follow three words of the sigcontext. */
#define PLAIN 32
#define WITH_INFO (SIGINFO_SIZE + PLAIN)

/* mov r7, #sigreturn or #rt_sigreturn; svc: in ARM, the kernel's ARM, Thumb and Thumb-2. */
static const struct signal_trampoline trampolines[] = {
	{ PLAIN, UNITS(4, 0xe3a07077, 0xef000000) },
	{ WITH_INFO, UNITS(4, 0xe3a070ad, 0xef000000) },
	{ PLAIN, UNITS(4, 0xe3a07077, 0xef900077) },
	{ WITH_INFO, UNITS(4, 0xe3a070ad, 0xef9000ad) },
	{ PLAIN, UNITS(2, 0x2777, 0xdf00) },
	{ WITH_INFO, UNITS(2, 0x27ad, 0xdf00) },
	{ PLAIN, UNITS(2, 0xf04f, 0x0777, 0xdf00) },
	{ WITH_INFO, UNITS(2, 0xf04f, 0x07ad, 0xdf00) },
};

static const struct saved_registers saved_registers[] = { { 0, 0, 16 } };

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.is_64 = false,
	.uname_prefixes = NAMES("arm"),
	.triplets = NAMES("arm-linux-gnueabihf", "arm-linux-gnueabi", "arm-none-linux-gnueabihf",
			  "arm-none-eabi", "arm-linux-androideabi"),
	SAMPLED_REGISTERS(registers),
	.instructions = &arm_instructions,
	.pc = 15,
	.sp = 13,
	.link = 14,
	.frame_pointers = { 7, 11 },
	.call_distance = 1,
	.code_address_mask = UINT32_MAX - 1, /* Bit 0 selects Thumb. */
	.read_plt_stub = arm_read_plt_stub,
	.code = {
		.decode = arm_decode,
		.preserved_registers = REGISTER_RANGE(4, 11),
		.alignment = 2,
		.call_sizes = { 4, 2, 8 },
		.is_little_endian = true,
		.has_thumb = true,
		.system_call_register = 7,
		.exit_call = 1,
	},
	SIGNALS(trampolines, saved_registers, 4),
	.frame_record = { .base = 11, .link_offset = 0, .return_offset = 4, .cfa_offset = 8 },
};
