#include "image/code/code.h"

#include "arch/decoders/decoding.h"
#include "base/alloc.h"

#define ARM_ALWAYS 0xe
#define ARM_WORDS_EXAMINED 8
#define PPC64_TOC_SETUP_SIZE 8
#define LITERAL_REACH 4104 /* How far before a literal its load can be. */

bool code_in_elf(const struct elf_file *elf, uint64_t address, struct code *out)
{
	const struct arch *arch = arch_from_elf(elf->machine, elf->is_64);

	for (size_t i = 0; arch && i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD && (segment->flags & PF_X) &&
		    address - segment->address < segment->file_size) {
			*out = (struct code){
				arch, bytes_slice(elf->bytes, segment->offset, segment->file_size),
				segment->address, elf->big_endian
			};
			return true;
		}
	}
	return false;
}

struct cursor code_cursor(const struct code *code, uint64_t address)
{
	return cursor_at(code->bytes, address - code->address,
			 needs_swap(code->big_endian && !code->arch->code.is_little_endian));
}

void code_decode(const struct code *code, uint64_t address, struct decoder_mode mode,
		 struct instruction *in)
{
	struct cursor c = code_cursor(code, address);
	size_t left = cursor_left(&c);

	memset(in, 0, offsetof(struct instruction, operations));
	in->address = address;
	in->mode = mode;
	code->arch->code.decode(&c, in);
	in->size = (uint8_t)(left - cursor_left(&c));
	if (c.overrun) {
		in->flow = FLOW_STOP;
		in->may_fall_through = false;
		in->predicate = 0;
	}
}

size_t code_decode_one(const struct code *code, uint64_t address, struct decoder_mode mode,
		       struct instruction *in)
{
	const size_t mips_instruction_size = 4;

	code_decode(code, address, mode, in);
	return code->arch->elf_machine == EM_MIPS ? MIN(in->size, mips_instruction_size) : in->size;
}

bool code_call_before(const struct code *code, uint64_t address, bool is_thumb,
		      struct instruction *call)
{
	if (address % code->arch->code.alignment)
		return false;
	for (const uint8_t *size = code->arch->code.call_sizes; *size; size++) {
		code_decode(code, address - *size, (struct decoder_mode){ .is_thumb = is_thumb },
			    call);
		if (call->size == *size &&
		    (call->flow == FLOW_CALL || call->flow == FLOW_INDIRECT_CALL))
			return true;
	}
	return false;
}

uint64_t code_call_destination(const struct code *code, const struct instruction *call)
{
	struct cursor c = code_cursor(code, call->address + sizeof(uint16_t));
	uint64_t before = call->destination - PPC64_TOC_SETUP_SIZE;

	/* Thumb's blx counts from a whole word. */
	if (call->mode.is_thumb && !bits(cursor_u16(&c), 12, 1))
		return call->destination & ~UINT64_C(3);
	if (code->arch->elf_machine != EM_PPC64)
		return call->destination;
	/* Callers that share a function's TOC skip its "addis r2, r12" or "lis r2", and an addi. */
	c = code_cursor(code, before);
	return bits_match(cursor_u32(&c), 0xfff30000, 0x3c400000) && cursor_u32(&c) >> 16 == 0x3842
		       ? before
		       : call->destination;
}

bool code_inline_pc_thunk(const struct code *code, struct instruction *call)
{
	struct instruction first, second;
	const struct operation *load = &first.operations[0];

	if (call->flow != FLOW_CALL || code->arch->link != REGISTER_NONE)
		return false;
	code_decode(code, call->destination, call->mode, &first);
	if (first.operation_count != 1 || load->kind != OPERATION_LOAD ||
	    load->source != code->arch->sp || load->value)
		return false;
	code_decode(code, first.address + first.size, call->mode, &second);
	if (second.flow != FLOW_RETURN)
		return false;
	call->flow = FLOW_NEXT;
	emit_clobber(call, load->target);
	return true;
}

/* Whether a word is common in ARM code, and rare as two halves of Thumb code. */
static bool looks_like_arm(uint32_t word)
{
	if (word >> 28 == ARM_ALWAYS)
		return (word & 0xf800) != 0xf000;
	return word >> 25 == 0x7a || /* vld, vst, pld */
	       bits_match(word, 0x0fff0000, 0x0aff0000) ||
	       bits_match(word, 0x0fff0000, 0x0a000000) || /* b */
	       bits_match(word, 0x0def0000, 0x01a00000) || /* mov */
	       (word & 0x0ffffff0) == 0x012fff10;	   /* bx */
}

static unsigned count_arm_words(const struct code *code, uint64_t address, unsigned words)
{
	struct cursor c = code_cursor(code, address);
	unsigned count = 0;

	while (words--)
		count += looks_like_arm(cursor_u32(&c));
	return count;
}

bool code_looks_like_thumb(const struct code *code, uint64_t address)
{
	unsigned before, after;

	if (address % sizeof(uint32_t))
		return true;
	before = count_arm_words(code, address - ARM_WORDS_EXAMINED * sizeof(uint32_t),
				 ARM_WORDS_EXAMINED);
	after = count_arm_words(code, address, ARM_WORDS_EXAMINED);
	/* Where the two sides differ, the instruction itself decides. */
	if (count_arm_words(code, address, 1))
		return after <= ARM_WORDS_EXAMINED / 2 && before + after < ARM_WORDS_EXAMINED;
	return before + after < ARM_WORDS_EXAMINED - 1 || after < 2;
}

/* The address that an ldr or vldr relative to the pc reads, or 0. Thumb's halves come in order. */
static uint64_t literal_of(uint32_t word, uint64_t address, bool is_thumb)
{
	uint64_t pc = is_thumb ? (address + 4) & ~UINT64_C(3) : address + 8;

	if (is_thumb && word >> 27 == 0x09)
		return pc + bits(word, 16, 8) * UINT64_C(4);
	if (is_thumb ? word >> 16 == 0xf8df : bits_match(word, 0x0fff0000, 0x059f0000))
		return pc + bits(word, 0, 12);
	return bits_match(word, 0x0fbf0e00, 0x0d9f0a00) ? pc + bits(word, 0, 8) * UINT64_C(4) : 0;
}

bool code_is_literal(const struct code *code, uint64_t address, bool is_thumb)
{
	uint64_t literal = address & ~UINT64_C(3),
		 at = literal - MIN(literal - code->address, LITERAL_REACH);
	struct cursor c = code_cursor(code, at);
	uint32_t word = is_thumb ? cursor_u16(&c) : 0;

	for (; code->arch->code.has_thumb && at < literal && !c.overrun; at += is_thumb ? 2 : 4) {
		word = is_thumb ? word << 16 | cursor_u16(&c) : cursor_u32(&c);
		if (literal_of(word, at, is_thumb) == literal)
			return true;
	}
	return false;
}
