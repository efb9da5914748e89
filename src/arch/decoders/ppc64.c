#include "arch/decoders/decoding.h"

enum ppc64_opcode {
	ILLEGAL = 0,
	PREFIX = 1,
	ADDI = 14,
	ADDIS = 15,
	BC = 16,
	SC = 17,
	B = 18,
	BRANCH_REGISTER = 19,
	RLWIMI = 20,
	RLWNM = 23,
	ORI = 24,
	ORIS = 25,
	ROTATE_64 = 30,
	EXTENDED = 31,
	LWZ = 32,
	LBZU = 35,
	LD = 58,
	STD = 62,
};

enum extended_opcode {
	BCLR = 16,
	SUBF = 40,
	STDUX = 181,
	ADD = 266,
	OR = 444,
	BCCTR = 528,
};

#define TRAP 0x7fe00008
#define MFLR 0x7c0802a6
#define MTLR 0x7c0803a6
#define WITHOUT_FIRST_REGISTER 0xfc1fffff

static void decode_branch(uint32_t word, struct instruction *in)
{
	bool links = word & 1, is_always = word >> 26 == B || bits_match(word >> 21, 0x14, 0x14);
	int32_t distance = signed_bits(word, 0, word >> 26 == B ? 26 : 16) & ~3;
	unsigned extended = bits(word, 1, 10);

	if (word >> 26 != BRANCH_REGISTER && links && distance == 4) /* Only reads the pc. */
		emit_clobber(in, REGISTER_SPECIAL_LINK);
	else if (word >> 26 != BRANCH_REGISTER)
		flow_to(in, links ? FLOW_CALL : FLOW_JUMP, distance);
	else if (extended != BCLR && extended != BCCTR)
		return;
	else if (links)
		in->flow = FLOW_INDIRECT_CALL;
	else if (extended == BCLR)
		flow_via(in, FLOW_RETURN, REGISTER_SPECIAL_LINK);
	else
		flow_via(in, FLOW_INDIRECT_JUMP, REGISTER_ZERO);
	in->may_fall_through = !is_always;
}

static void decode_extended(uint32_t word, struct instruction *in)
{
	unsigned rt = bits(word, 21, 5), ra = bits(word, 16, 5), rb = bits(word, 11, 5);
	unsigned extended = bits(word, 1, 10);

	if (word == TRAP) {
		in->flow = FLOW_STOP;
	} else if (bits_match(word, WITHOUT_FIRST_REGISTER, MFLR)) {
		emit_add(in, rt, REGISTER_SPECIAL_LINK, 0);
	} else if (bits_match(word, WITHOUT_FIRST_REGISTER, MTLR)) {
		emit_add(in, REGISTER_SPECIAL_LINK, rt, 0);
	} else if (extended == OR) {
		emit(in, rt == rb ? OPERATION_ADD : OPERATION_CLOBBER, ra, rt, 0);
	} else if (extended == ADD) {
		emit(in, OPERATION_SUM, rt, ra, rb);
	} else if (extended == SUBF) {
		emit(in, OPERATION_SUBTRACT, rt, rb, ra);
	} else if (extended == STDUX) {
		emit_add(in, REGISTER_SCRATCH, rt, 0);
		emit(in, OPERATION_SUM, ra, ra, rb);
		emit(in, OPERATION_STORE, REGISTER_SCRATCH, ra, 0);
	}
}

void ppc64_decode(struct cursor *c, struct instruction *in)
{
	uint32_t word = cursor_u32(c);
	unsigned rt = bits(word, 21, 5), ra = bits(word, 16, 5), opcode = word >> 26;
	unsigned base = ra ? ra : REGISTER_ZERO;
	int32_t immediate = signed_bits(word, 0, 16);

	switch (opcode) {
	case ILLEGAL: /* Also the start of the traceback table that follows a function. */
		in->flow = FLOW_STOP;
		break;
	case PREFIX:
		cursor_u32(c);
		break;
	case ADDI:
	case ADDIS:
		emit_add(in, rt, base, opcode == ADDI ? immediate : (int32_t)(word << 16));
		break;
	case SC:
		in->flow = FLOW_SYSTEM_CALL;
		break;
	case B:
	case BC:
	case BRANCH_REGISTER:
		decode_branch(word, in);
		break;
	case ORI:
		emit(in, immediate ? OPERATION_OR : OPERATION_ADD, ra, rt, bits(word, 0, 16));
		break;
	case RLWIMI ... RLWNM:
	case ORIS ... ROTATE_64:
		emit_clobber(in, ra);
		break;
	case EXTENDED:
		decode_extended(word, in);
		break;
	case LWZ ... LBZU:
		emit_clobber(in, rt);
		break;
	case LD:
	case STD:
		if (bits(word, 0, 2) <= 1)
			emit_transfer(in, opcode == LD, rt, base, immediate & ~3);
		if (bits(word, 0, 2) == 1) /* ldu, stdu */
			emit_add(in, ra, ra, immediate & ~3);
		break;
	default:
		break;
	}
}
