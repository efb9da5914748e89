#include "arch/decoders/decoding.h"

enum {
	RA = 1,
	SP = 2,
	FIRST_COMPRESSED_REGISTER = 8
};

enum riscv64_opcode {
	LOAD = 0x03,
	IMMEDIATE = 0x13,
	AUIPC = 0x17,
	IMMEDIATE_32 = 0x1b,
	STORE = 0x23,
	REGISTERS = 0x33,
	LUI = 0x37,
	REGISTERS_32 = 0x3b,
	BRANCH = 0x63,
	JALR = 0x67,
	JAL = 0x6f,
	SYSTEM = 0x73,
};

/* The quadrant, then funct3: two octal digits. */
enum compressed_opcode {
	C_ADDI4SPN = 000,
	C_LD = 003,
	C_SD = 007,
	C_ADDI = 010,
	C_ADDIW = 011,
	C_LI = 012,
	C_LUI = 013,
	C_ARITHMETIC = 014,
	C_J = 015,
	C_BEQZ = 016,
	C_BNEZ = 017,
	C_SLLI = 020,
	C_LWSP = 022,
	C_LDSP = 023,
	C_REGISTERS = 024,
	C_SDSP = 027,
};

static void decode_jalr(struct instruction *in, unsigned link, unsigned base, int32_t offset)
{
	if (link == RA) {
		in->flow = FLOW_INDIRECT_CALL;
		return;
	}
	/* Another link register: a PLT stub, or a call of the helpers that save registers. */
	emit_add(in, REGISTER_SCRATCH, base, 0);
	emit_add(in, link, REGISTER_HERE, 4);
	flow_via(in, base == RA ? FLOW_RETURN : FLOW_INDIRECT_JUMP, REGISTER_SCRATCH);
	in->destination = (uint64_t)offset;
}

static void decode_full(uint32_t word, struct instruction *in)
{
	unsigned rd = register_at(word, 7), rs1 = register_at(word, 15),
		 rs2 = register_at(word, 20);
	unsigned funct3 = bits(word, 12, 3);
	int32_t immediate = signed_bits(word, 20, 12);

	switch (bits(word, 0, 7)) {
	case LOAD:
		emit(in, funct3 == 3 ? OPERATION_LOAD : OPERATION_CLOBBER, rd, rs1, immediate);
		break;
	case STORE:
		if (funct3 == 3)
			emit(in, OPERATION_STORE, rs2, rs1,
			     (immediate & ~31) | (int)bits(word, 7, 5));
		break;
	case IMMEDIATE:
	case IMMEDIATE_32:
		emit(in, funct3 ? OPERATION_CLOBBER : OPERATION_ADD, rd, rs1, immediate);
		break;
	case LUI:
	case AUIPC:
		emit_add(in, rd, bits(word, 0, 7) == LUI ? REGISTER_ZERO : REGISTER_HERE,
			 word & ~0xfffU);
		break;
	case REGISTERS:
	case REGISTERS_32:
		if (bits_match(word, 0xbe007000, 0)) /* add, sub */
			emit(in, bits(word, 30, 1) ? OPERATION_SUBTRACT : OPERATION_SUM, rd, rs1,
			     rs2);
		else
			emit_clobber(in, rd);
		break;
	case BRANCH:
		flow_branch(in, sign_extend(bits(word, 31, 1) << 12 | bits(word, 7, 1) << 11 |
						    bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1,
					    13));
		break;
	case JAL:
		emit_add(in, rd, REGISTER_HERE, 4);
		flow_to(in, rd == RA ? FLOW_CALL : FLOW_JUMP,
			sign_extend(bits(word, 31, 1) << 20 | bits(word, 12, 8) << 12 |
					    bits(word, 20, 1) << 11 | bits(word, 21, 10) << 1,
				    21));
		break;
	case JALR:
		decode_jalr(in, rd, rs1, immediate);
		break;
	case SYSTEM:
		if (funct3 == 0) /* ecall; ebreak */
			in->flow = immediate ? FLOW_STOP : FLOW_SYSTEM_CALL;
		break;
	default:
		break;
	}
}

/* c.jr, c.mv, c.ebreak, c.jalr, c.add */
static void decode_compressed_registers(uint32_t half, struct instruction *in)
{
	unsigned rd = register_at(half, 7), rs2 = register_at(half, 2);
	bool is_second_group = bits(half, 12, 1);

	if (rs2 != REGISTER_ZERO)
		emit(in, OPERATION_SUM, rd, rs2, is_second_group ? rd : REGISTER_ZERO);
	else if (rd == REGISTER_ZERO)
		in->flow = FLOW_STOP;
	else
		decode_jalr(in, is_second_group ? RA : REGISTER_ZERO, rd, 0);
}

/* Gathers a scattered immediate: order lists where each bit from 12 down to 2 goes. */
static uint32_t gather(uint32_t half, const char *order)
{
	uint32_t value = 0;

	for (unsigned bit = 12; *order; order++, bit--) {
		if (*order != '-')
			value |= bits(half, bit, 1)
				 << (*order <= '9' ? *order - '0' : *order - 'a' + 10);
	}
	return value;
}

static void decode_compressed(uint32_t half, struct instruction *in)
{
	unsigned rd = register_at(half, 7), opcode = bits(half, 0, 2) << 3 | bits(half, 13, 3);
	unsigned low = FIRST_COMPRESSED_REGISTER + bits(half, 2, 3);
	unsigned high = FIRST_COMPRESSED_REGISTER + bits(half, 7, 3);
	int32_t immediate = sign_extend(bits(half, 12, 1) << 5 | bits(half, 2, 5), 6);

	switch (opcode) {
	case C_ADDI4SPN:
		emit_add(in, low, SP, gather(half, "54987623"));
		in->flow = half ? FLOW_NEXT : FLOW_STOP;
		break;
	case C_LD:
	case C_SD:
		emit_transfer(in, opcode == C_LD, low, high, gather(half, "543---76"));
		break;
	case C_ADDI:
	case C_ADDIW:
	case C_LI:
		emit_add(in, rd, opcode == C_LI ? REGISTER_ZERO : rd, immediate);
		break;
	case C_LUI:
		if (rd == SP) /* c.addi16sp */
			emit_add(in, SP, SP, sign_extend(gather(half, "9-----46875"), 10));
		else
			emit_constant(in, rd, immediate * 4096LL);
		break;
	case C_ARITHMETIC:
		emit_clobber(in, high);
		break;
	case C_J:
		flow_to(in, FLOW_JUMP, sign_extend(gather(half, "b498a673215"), 12));
		break;
	case C_BEQZ:
	case C_BNEZ:
		flow_branch(in, sign_extend(gather(half, "843---76215"), 9));
		break;
	case C_SLLI:
		emit(in, OPERATION_SHIFT, rd, rd, immediate & 63);
		break;
	case C_LWSP:
		emit_clobber(in, rd);
		break;
	case C_LDSP:
		emit(in, OPERATION_LOAD, rd, SP, gather(half, "5-----43876"));
		break;
	case C_SDSP:
		emit(in, OPERATION_STORE, register_at(half, 2), SP, gather(half, "543876"));
		break;
	case C_REGISTERS:
		decode_compressed_registers(half, in);
		break;
	default:
		break;
	}
}

void riscv64_decode(struct cursor *c, struct instruction *in)
{
	uint32_t half = cursor_u16(c);

	if (bits(half, 0, 2) == 3)
		decode_full(half | (uint32_t)cursor_u16(c) << 16, in);
	else
		decode_compressed(half, in);
}
