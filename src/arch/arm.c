#include "arch/tables.h"

static const struct sampled_register registers[] = {
	{ "r0", 0 },  { "r1", 1 },  { "r2", 2 },  { "r3", 3 },	{ "r4", 4 },   { "r5", 5 },
	{ "r6", 6 },  { "r7", 7 },  { "r8", 8 },  { "r9", 9 },	{ "r10", 10 }, { "fp", 11 },
	{ "ip", 12 }, { "sp", 13 }, { "lr", 14 }, { "pc", 15 },
};

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.is_64 = false,
	.uname_prefixes = NAMES("arm"),
	.triplets = NAMES("arm-linux-gnueabihf", "arm-linux-gnueabi", "arm-none-linux-gnueabihf",
			  "arm-none-eabi", "arm-linux-androideabi"),
	SAMPLED_REGISTERS(registers),
	.pc = 15,
	.sp = 13,
	.link = 14,
	.frame_pointers = { 7, 11 },
	.call_distance = 1,
	.code_address_mask = UINT32_MAX - 1, /* Bit 0 selects Thumb. */
	.read_plt_stub = arm_read_plt_stub,
};
