#include "arch/decoders/decoding.h"

enum {
	RA = 1
};
enum {
	BEQZ = 0x10,
	BCEQZ = 0x12,
	JIRL = 0x13,
	B = 0x14,
	BL = 0x15,
	BEQ = 0x16,
	BGEU = 0x1b
};

static void decode_control(uint32_t word, struct instruction *in)
{
	unsigned rd = register_at(word, 0), rj = register_at(word, 5);
	uint32_t distance = bits(word, 0, 10) << 16 | bits(word, 10, 16);

	switch (word >> 26) {
	case BEQZ ... BCEQZ:
		flow_branch(in, sign_extend(distance, 21) * 4LL);
		break;
	case JIRL:
		flow_via(in,
			 rd == RA   ? FLOW_INDIRECT_CALL
			 : rj == RA ? FLOW_RETURN
				    : FLOW_INDIRECT_JUMP,
			 rj);
		in->destination = (uint64_t)(sign_extend(distance, 16) * 4LL);
		break;
	case B:
	case BL:
		flow_to(in, word >> 26 == B ? FLOW_JUMP : FLOW_CALL,
			sign_extend(distance, 26) * 4LL);
		break;
	case BEQ ... BGEU:
		flow_branch(in, sign_extend(distance, 16) * 4LL);
		break;
	default:
		break;
	}
}

void loongarch64_decode(struct cursor *c, struct instruction *in)
{
	uint32_t word = cursor_u32(c);
	unsigned rd = register_at(word, 0), rj = register_at(word, 5), rk = register_at(word, 10);
	int32_t immediate = signed_bits(word, 10, 12);

	if (word >> 26 >= BEQZ && word >> 26 <= BGEU)
		decode_control(word, in);
	else if (!word || word >> 15 == 0x54) /* break */
		in->flow = FLOW_STOP;
	else if (word >> 15 == 0x56) /* syscall */
		in->flow = FLOW_SYSTEM_CALL;
	else if (word == 0x03400000) /* nop */
		in->flow = FLOW_PADDING;
	else if (word >> 23 == 0x05) /* addi.w, addi.d */
		emit_add(in, rd, rj, immediate);
	else if (word >> 22 == 0x0e) /* ori */
		emit(in, OPERATION_OR, rd, rj, bits(word, 10, 12));
	else if (word >> 25 == 0x0a) /* lu12i.w */
		emit_constant(in, rd, bits(word, 5, 20) << 12);
	else if (word >> 15 == 0x21 || word >> 15 == 0x23) /* add.d, sub.d */
		emit(in, bits(word, 16, 1) ? OPERATION_SUBTRACT : OPERATION_SUM, rd, rj, rk);
	else if (word >> 10 == 0x2a << 5) /* move */
		emit_add(in, rd, rj, 0);
	else if (bits_match(word, 0xfec00000, 0x28c00000)) /* ld.d, st.d */
		emit_transfer(in, !bits(word, 24, 1), rd, rj, immediate);
	else if (word >> 25 == 0x13) /* ldptr.d, stptr.d */
		emit_transfer(in, !bits(word, 24, 1), rd, rj, signed_bits(word, 10, 14) * 4LL);
	else if ((word >> 24 == 0 && word >> 17 != 0) || word >> 25 == 1 || word >> 28 == 1 ||
		 word >> 24 == 0x28)
		emit_clobber(in, rd); /* Other integer arithmetic, and narrow loads. */
}
