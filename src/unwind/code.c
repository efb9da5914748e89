#include "unwind/code.h"

#include "arch/decoding.h"

#define ARM_ALWAYS 0xe
#define ARM_WORDS_EXAMINED 8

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

/* Of some words, how many start with ARM's condition "always" and are no common Thumb pair. */
static unsigned count_arm_words(const struct code *code, uint64_t address)
{
	struct cursor c = code_cursor(code, address);
	unsigned count = 0;

	for (unsigned i = 0; i < ARM_WORDS_EXAMINED; i++) {
		uint32_t word = cursor_u32(&c);

		count += word >> 28 == ARM_ALWAYS && (word & 0xf800) != 0xf000;
	}
	return count;
}

bool code_looks_like_thumb(const struct code *code, uint64_t address)
{
	const uint64_t span = ARM_WORDS_EXAMINED * sizeof(uint32_t);
	struct cursor c = code_cursor(code, address);
	unsigned before, after;

	if (address % sizeof(uint32_t))
		return true;
	before = count_arm_words(code, address - span);
	after = count_arm_words(code, address);
	/* Where the two sides differ, the instruction itself decides. */
	if (cursor_u32(&c) >> 28 == ARM_ALWAYS)
		return after <= ARM_WORDS_EXAMINED / 2 && before + after < ARM_WORDS_EXAMINED;
	return before + after < ARM_WORDS_EXAMINED - 1 || after < 2;
}
