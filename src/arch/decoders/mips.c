/* MIPS32 and MIPS64 up to release 5. */
#include "arch/decoders/decoding.h"

enum {
	T9 = 25,
	RA = 31
};

enum mips_opcode {
	SPECIAL = 0,
	REGIMM = 1,
	J = 2,
	JAL = 3,
	BEQ = 4,
	BGTZ = 7,
	ADDI = 8,
	ADDIU = 9,
	SLTI = 10,
	ANDI = 12,
	ORI = 13,
	XORI = 14,
	LUI = 15,
	COP1 = 17,
	BEQL = 20,
	BGTZL = 23,
	DADDI = 24,
	DADDIU = 25,
	LB = 32,
	LW = 35,
	LWU = 39,
	SW = 43,
	LD = 55,
	SD = 63,
};

enum special_function {
	JR = 8,
	JALR = 9,
	SYSCALL = 12,
	BREAK = 13,
	SYNC = 15,
	ADDU = 33,
	SUBU = 35,
	OR = 37,
	DADDU = 45,
	DSUBU = 47,
	TGE = 48,
	TEQ = 52,
	TNE = 54,
	DSLL = 56,
};

static void decode_special(uint32_t word, struct instruction *in)
{
	unsigned rs = register_at(word, 21), rt = register_at(word, 16), rd = register_at(word, 11);

	switch (bits(word, 0, 6)) {
	case JR:
	case JALR:
		/* The delay slot may change the register. Calls between modules go through t9. */
		emit_add(in, REGISTER_SCRATCH, rs, 0);
		flow_via(in,
			 rd == RA   ? FLOW_INDIRECT_CALL
			 : rs == RA ? FLOW_RETURN
			 : rs == T9 ? FLOW_INDIRECT_JUMP
				    : FLOW_SWITCH,
			 REGISTER_SCRATCH);
		break;
	case SYSCALL:
		in->flow = FLOW_SYSTEM_CALL;
		break;
	case BREAK:
		in->flow = FLOW_STOP;
		break;
	case ADDU:
	case DADDU:
		emit(in, OPERATION_SUM, rd, rs, rt);
		break;
	case SUBU:
	case DSUBU:
		emit(in, OPERATION_SUBTRACT, rd, rs, rt);
		break;
	case OR:
		emit(in, rt == REGISTER_ZERO ? OPERATION_ADD : OPERATION_CLOBBER, rd, rs, 0);
		break;
	case DSLL:
		emit(in, OPERATION_SHIFT, rd, rt, bits(word, 6, 5));
		break;
	case TGE ... TNE:
		if (bits(word, 0, 6) == TEQ && rs == rt) /* It always traps. */
			in->flow = FLOW_STOP;
		break;
	case SYNC:
		break;
	default:
		emit_clobber(in, rd);
	}
}

/* True if it is a branch. */
static bool decode_branch(uint32_t word, struct instruction *in)
{
	int64_t distance = 4 + signed_bits(word, 0, 16) * 4LL;
	unsigned opcode = word >> 26;

	if (opcode == J || opcode == JAL) {
		in->flow = opcode == J ? FLOW_JUMP : FLOW_CALL;
		in->destination = (in->address + 4) >> 28 << 28 | bits(word, 0, 26) << 2;
	} else if (bits_match(word, 0xfc1c0000, 0x04100000)) { /* bal, bltzal */
		if (distance == 8 || word >> 16 == 0x0410)     /* These only read the pc. */
			emit_clobber(in, RA);
		else
			flow_to(in, FLOW_CALL, distance);
	} else if (word >> 16 == 0x1000 || word >> 16 == 0x0401) { /* b */
		flow_to(in, FLOW_JUMP, distance);
	} else if (bits_match(opcode, 0x2c, BEQ) || bits_match(word, 0xfc1c0000, 0x04000000) ||
		   (opcode == COP1 && bits(word, 21, 5) == 8)) { /* beq to bgtzl, bltz, bc1 */
		flow_branch(in, distance);
	} else {
		return false;
	}
	return true;
}

/* True if it has a delay slot. */
static bool decode_word(uint32_t word, bool is_64, struct instruction *in)
{
	unsigned rs = register_at(word, 21), rt = register_at(word, 16), opcode = word >> 26;
	int32_t immediate = signed_bits(word, 0, 16);

	if (opcode == (is_64 ? LD : LW) || opcode == (is_64 ? SD : SW)) {
		emit_transfer(in, opcode == LD || opcode == LW, rt, rs, immediate);
		return false;
	}
	switch (opcode) {
	case SPECIAL:
		decode_special(word, in);
		return bits(word, 0, 6) == JR || bits(word, 0, 6) == JALR;
	case ADDI:
	case ADDIU:
	case DADDI:
	case DADDIU:
		emit_add(in, rt, rs, immediate);
		return false;
	case ORI:
		emit(in, OPERATION_OR, rt, rs, bits(word, 0, 16));
		return false;
	case LUI:
		emit_constant(in, rt, word << 16);
		return false;
	case SLTI ... ANDI:
	case XORI:
	case LB ... LWU:
		emit_clobber(in, rt);
		return false;
	default:
		return decode_branch(word, in);
	}
}

static void decode(struct cursor *c, bool is_64, struct instruction *in)
{
	uint32_t word = cursor_u32(c);
	struct instruction slot = { 0 };

	if (!word)
		in->flow = FLOW_PADDING;
	if (!decode_word(word, is_64, in))
		return;
	if (decode_word(cursor_u32(c), is_64, &slot))
		in->flow = FLOW_STOP;
	/* A "likely" branch runs its slot only when it is taken. */
	if (word >> 26 >= BEQL && word >> 26 <= BGTZL) {
		in->predicate = PREDICATE_UNRELATED;
		in->may_fall_through = false;
	}
	if (slot.operation_count)
		in->operations[in->operation_count++] = slot.operations[0];
}

void mips_decode(struct cursor *c, struct instruction *in)
{
	decode(c, false, in);
}

void mips64_decode(struct cursor *c, struct instruction *in)
{
	decode(c, true, in);
}
