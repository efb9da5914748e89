#include "arch/decoders/decoding.h"

enum {
	LR = 30,
	SP = 31
};

/* Number 31 is the stack pointer in some fields and zero in others. */
static unsigned or_zero(unsigned number)
{
	return number == SP ? REGISTER_ZERO : number;
}

static void decode_register_branch(uint32_t word, struct instruction *in)
{
	unsigned target = or_zero(bits(word, 5, 5));

	switch (bits(word, 21, 3)) {
	case 0: /* br, braa */
		flow_via(in, target == LR ? FLOW_RETURN : FLOW_INDIRECT_JUMP, target);
		break;
	case 1: /* blr, blraa */
		in->flow = FLOW_INDIRECT_CALL;
		break;
	case 2: /* ret, retaa */
		flow_via(in, FLOW_RETURN, bits(word, 11, 1) ? LR : target);
		break;
	default:
		in->flow = FLOW_STOP;
	}
}

static void decode_control(uint32_t word, struct instruction *in)
{
	if (bits_match(word, 0x7c000000, 0x14000000)) /* b, bl */
		flow_to(in, word >> 31 ? FLOW_CALL : FLOW_JUMP, signed_bits(word, 0, 26) * 4LL);
	else if (word >> 24 == 0x54 || bits_match(word, 0x7e000000, 0x34000000)) /* b.cond, cbz */
		flow_branch(in, signed_bits(word, 5, 19) * 4LL);
	else if (bits_match(word, 0x7e000000, 0x36000000)) /* tbz */
		flow_branch(in, signed_bits(word, 5, 14) * 4LL);
	else if (bits_match(word, 0xfe000000, 0xd6000000))
		decode_register_branch(word, in);
	else if (word >> 24 == 0xd4) /* svc; brk, hlt */
		in->flow = bits_match(word, 0xffe0001f, 0xd4000001) ? FLOW_SYSTEM_CALL : FLOW_STOP;
	else if (word == 0xd503201f) /* nop */
		in->flow = FLOW_PADDING;
}

static void decode_pair(uint32_t word, struct instruction *in)
{
	unsigned base = bits(word, 5, 5), width = word >> 30;
	bool is_vector = bits(word, 26, 1), is_load = bits(word, 22, 1);
	bool writes_back = bits(word, 23, 1), is_post_indexed = bits(word, 23, 2) == 1;
	int64_t offset = signed_bits(word, 15, 7) * (4LL << (is_vector ? width : width / 2));

	emit_add(in, REGISTER_SCRATCH, base, is_post_indexed ? 0 : offset);
	if (!is_vector && width == 2) {
		emit_transfer(in, is_load, or_zero(bits(word, 0, 5)), REGISTER_SCRATCH, 0);
		emit_transfer(in, is_load, or_zero(bits(word, 10, 5)), REGISTER_SCRATCH, 8);
	}
	if (writes_back)
		emit_add(in, base, base, offset);
}

static void decode_single(uint32_t word, struct instruction *in)
{
	unsigned base = bits(word, 5, 5), target = or_zero(bits(word, 0, 5));
	bool is_scaled = bits(word, 24, 1), has_offset = is_scaled || !bits(word, 21, 1);
	bool writes_back = !is_scaled && has_offset && bits(word, 10, 1);
	bool is_post_indexed = writes_back && !bits(word, 11, 1);
	int64_t offset = is_scaled ? bits(word, 10, 12) * 8LL : signed_bits(word, 12, 9);

	if (has_offset && bits_match(word, 0xc4800000, 0xc0000000)) /* ldr, str of 64 bits */
		emit_transfer(in, bits(word, 22, 1), target, base, is_post_indexed ? 0 : offset);
	else if (bits_match(word, 0x04400000, 0x00400000))
		emit_clobber(in, target);
	if (writes_back)
		emit_add(in, base, base, offset);
}

static void decode_arithmetic(uint32_t word, struct instruction *in)
{
	unsigned target = bits(word, 0, 5), source = bits(word, 5, 5), other = bits(word, 16, 5);
	enum operation_kind sum = bits(word, 30, 1) ? OPERATION_SUBTRACT : OPERATION_SUM;
	int64_t immediate = (int64_t)bits(word, 10, 12) << 12 * bits(word, 22, 1);

	if (bits_match(word, 0xbf800000, 0x91000000)) /* add, sub immediate */
		emit_add(in, target, source, sum == OPERATION_SUM ? immediate : -immediate);
	else if (bits_match(word, 0xbfe0fc00, 0x8b206000)) /* add, sub that may name sp */
		emit(in, sum, target, source, or_zero(other));
	else if (bits_match(word, 0xffe0ffe0, 0xaa0003e0)) /* mov */
		emit_add(in, or_zero(target), or_zero(other), 0);
	else if (bits_match(word, 0x7fc00000, 0x52800000)) /* movz */
		emit_constant(in, or_zero(target), bits(word, 5, 16) << 16 * bits(word, 21, 1));
	else if (bits_match(word, 0x7fe00000, 0x72a00000)) /* movk, lsl 16 */
		emit(in, OPERATION_OR, or_zero(target), or_zero(target), bits(word, 5, 16) << 16);
	else if (bits_match(word, 0xbfe00000, 0x8b200000) ||
		 bits_match(word, 0xff800000, 0x92000000))
		emit_clobber(in, target); /* add, sub extended; and immediate */
	else
		emit_clobber(in, or_zero(target));
}

void aarch64_decode(struct cursor *c, struct instruction *in)
{
	uint32_t word = cursor_u32(c);

	if (word >> 16 == 0) /* udf */
		in->flow = FLOW_STOP;
	else if (bits(word, 26, 3) == 5)
		decode_control(word, in);
	else if (bits_match(word, 0x3a000000, 0x28000000))
		decode_pair(word, in);
	else if (bits_match(word, 0x3a000000, 0x38000000))
		decode_single(word, in);
	else if (bits(word, 26, 3) == 4 || bits(word, 25, 3) == 5)
		decode_arithmetic(word, in);
	else if (bits_match(word, 0xffa0f800, 0x04205000)) /* addvl, addpl */
		emit_clobber(in, bits(word, 0, 5));
}
