#include "arch/plt_stub.h"

#define X86_ENDBR_MASK 0xfeffffff
#define X86_ENDBR 0xfa1e0ff3
#define X86_BND 0xf2
#define X86_MOV_TO_R11D 0xbb41
#define X86_MOV_TO_ECX 0xb9
#define X86_JUMP_ABSOLUTE 0x25ff /* In 64-bit code, relative to the next instruction. */
#define X86_JUMP_FROM_EBX 0xa3ff
#define X86_PUSH_IMMEDIATE 0x68

#define AARCH64_BTI_C 0xd503245f
#define AARCH64_AUTIA1716 0xd503219f
#define AARCH64_NOP 0xd503201f

#define THUMB_BX_PC 0x4778

#define PPC64_SAVE_TOC 0xf8410018
#define PPC64_ADDIS_R12_FROM_TOC 0x3d820000
#define PPC64_LOAD_R12_FROM_TOC 0xe9820000
#define PPC64_LOAD_R12_FROM_R12 0xe98c0000
#define PPC64_MTCTR_R12 0x7d8903a6
#define PPC64_TOC_BIAS 0x8000

static struct cursor little_endian(struct bytes code)
{
	return cursor_over(code, needs_swap(false));
}

/* Steps past the next size bytes if they hold this value under the mask. */
static bool accept(struct cursor *c, size_t size, uint32_t mask, uint32_t value)
{
	struct cursor ahead = *c;
	uint32_t found = size == 4   ? cursor_u32(&ahead)
			 : size == 2 ? cursor_u16(&ahead)
				     : cursor_u8(&ahead);

	if (ahead.overrun || (found & mask) != value)
		return false;
	*c = ahead;
	return true;
}

static struct plt_stub read_x86(struct bytes code, uint64_t address, uint64_t got, bool is_64)
{
	struct cursor c = little_endian(code);
	uint64_t slot;
	size_t used;

	accept(&c, 4, X86_ENDBR_MASK, X86_ENDBR);
	/* mold loads the stub's number first. */
	if (is_64 ? accept(&c, 2, ~0U, X86_MOV_TO_R11D) : accept(&c, 1, ~0U, X86_MOV_TO_ECX))
		cursor_u32(&c);
	accept(&c, 1, ~0U, X86_BND);
	if (accept(&c, 2, ~0U, X86_JUMP_ABSOLUTE))
		slot = is_64 ? address + (code.size - cursor_left(&c)) + 4 : 0;
	else if (!is_64 && accept(&c, 2, ~0U, X86_JUMP_FROM_EBX))
		slot = got;
	else
		return (struct plt_stub){ 0, 8 };
	slot += (uint64_t)(int32_t)cursor_u32(&c);
	used = code.size - cursor_left(&c);
	return (struct plt_stub){ is_64 ? slot : (uint32_t)slot,
				  used > 8 || accept(&c, 1, ~0U, X86_PUSH_IMMEDIATE) ? 16 : 8 };
}

struct plt_stub x86_64_read_plt_stub(struct bytes code, uint64_t address, uint64_t got)
{
	return read_x86(code, address, got, true);
}

struct plt_stub i386_read_plt_stub(struct bytes code, uint64_t address, uint64_t got)
{
	return read_x86(code, address, got, false);
}

/* [bti c]; adrp x16, page; ldr x17, [x16, offset]; add x16; [autia1716]; br x17; [nop] */
struct plt_stub aarch64_read_plt_stub(struct bytes code, uint64_t address,
				      uint64_t got __attribute__((unused)))
{
	struct cursor c = little_endian(code);
	uint64_t page = (address + (accept(&c, 4, ~0U, AARCH64_BTI_C) ? 4 : 0)) & ~(uint64_t)0xfff;
	uint32_t adrp = cursor_u32(&c), ldr = cursor_u32(&c);
	int32_t pages = (int32_t)((adrp >> 5 << 13) | (adrp >> 29 & 3) << 11) >> 11;

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return (struct plt_stub){ 0, 4 };
	cursor_u32(&c);
	accept(&c, 4, ~0U, AARCH64_AUTIA1716);
	cursor_u32(&c);
	accept(&c, 4, ~0U, AARCH64_NOP);
	return (struct plt_stub){ page + ((uint64_t)pages << 12) +
					  (uint64_t)(ldr >> 10 & 0xfff) * 8,
				  (uint32_t)(code.size - cursor_left(&c)) };
}

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 15) * 2;

	return value >> rotation | value << (-rotation & 31);
}

/* [bx pc; nop]; add ip, pc, n; add ip, ip, n ...; ldr pc, [ip, n]! */
struct plt_stub arm_read_plt_stub(struct bytes code, uint64_t address,
				  uint64_t got __attribute__((unused)))
{
	struct cursor c = little_endian(code);
	uint32_t slot = (uint32_t)address + (accept(&c, 4, 0xffff, THUMB_BX_PC) ? 12 : 8);
	uint32_t instruction = cursor_u32(&c);

	if (instruction >> 12 != 0xe28fc)
		return (struct plt_stub){ 0, 4 };
	do {
		slot += arm_immediate(instruction);
		instruction = cursor_u32(&c);
	} while (instruction >> 12 == 0xe28cc);
	return (struct plt_stub){ instruction >> 12 == 0xe5bcf ? slot + (instruction & 0xfff) : 0,
				  (uint32_t)(code.size - cursor_left(&c)) };
}

/* [std r2, 24(r1)]; [addis r12, r2, n]; ld r12, n(r2 or r12); mtctr r12; bctr */
struct plt_stub ppc64_read_plt_stub(struct bytes code, uint64_t address __attribute__((unused)),
				    uint64_t got)
{
	struct cursor c = little_endian(code);
	uint32_t instruction, load = PPC64_LOAD_R12_FROM_TOC;
	uint64_t slot = got + PPC64_TOC_BIAS;

	accept(&c, 4, ~0U, PPC64_SAVE_TOC);
	instruction = cursor_u32(&c);
	if ((instruction & 0xffff0000) == PPC64_ADDIS_R12_FROM_TOC) {
		slot += (uint64_t)(int16_t)instruction << 16;
		load = PPC64_LOAD_R12_FROM_R12;
		instruction = cursor_u32(&c);
	}
	if ((instruction & 0xffff0003) != load || !accept(&c, 4, ~0U, PPC64_MTCTR_R12))
		return (struct plt_stub){ 0, 4 };
	cursor_u32(&c);
	return (struct plt_stub){ slot + (uint64_t)(int16_t)instruction,
				  (uint32_t)(code.size - cursor_left(&c)) };
}
