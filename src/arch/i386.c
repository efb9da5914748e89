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

const struct arch arch_i386 = {
	.name = "i386",
	.elf_machine = EM_386,
	.is_64 = false,
	.uname_prefixes = NAMES("i386", "i486", "i586", "i686", "x86"),
	.triplets = NAMES("i686-linux-gnu", "i386-linux-gnu", "i686-pc-linux-gnu",
			  "i686-linux-android", "x86_64-linux-gnu"),
	SAMPLED_REGISTERS(registers),
	.pc = 8,
	.sp = 4,
	.link = REGISTER_NONE,
	.frame_pointers = { 5, 3 },
	.call_distance = 1,
	.code_address_mask = UINT32_MAX,
	.read_plt_stub = i386_read_plt_stub,
};
