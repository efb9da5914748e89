#include "arch/decoders/decoding.h"

enum {
	LINK = 14,
	GENERAL_REGISTERS = 16,
	ALWAYS = 15
};

/* The first byte, then the byte or half byte that extends it. */
enum s390x_opcode {
	ILLEGAL = 0x0000,
	BCR = 0x0700,
	SVC = 0x0a00,
	BASR = 0x0d00,
	LA = 0x4100,
	BC = 0x4700,
	BRXH = 0x8400,
	BRXLE = 0x8500,
	BRC = 0xa704,
	BRAS = 0xa705,
	BRCT = 0xa706,
	BRCTG = 0xa707,
	LGHI = 0xa709,
	AGHI = 0xa70b,
	LDGR = 0xb3c1,
	LGDR = 0xb3cd,
	LGR = 0xb904,
	AGR = 0xb908,
	SGR = 0xb909,
	NGR = 0xb980,
	SGRK = 0xb9e9,
	NILL = 0xa507,
	LARL = 0xc000,
	LGFI = 0xc001,
	BRCL = 0xc004,
	BRASL = 0xc005,
	AGFI = 0xc208,
	LG = 0xe304,
	STG = 0xe324,
	LAY = 0xe371,
	LMG = 0xeb04,
	STMG = 0xeb24,
	BRXHG = 0xec44,
	BRXLG = 0xec45,
	CGRJ = 0xec64,
	CLGRJ = 0xec65,
	CRJ = 0xec76,
	CLRJ = 0xec77,
	CGIJ = 0xec7c,
	CLIJ = 0xec7f,
	AGHIK = 0xecd9,
};

struct s390x_fields {
	unsigned opcode, first, second; /* The two halves of the second byte. */
	uint32_t middle, last;		/* The second and third half words. */
};

static struct s390x_fields read_fields(struct cursor *c)
{
	uint32_t head = cursor_u16(c);
	struct s390x_fields f = { head & 0xff00, bits(head, 4, 4), bits(head, 0, 4), 0, 0 };

	if (head >> 14)
		f.middle = cursor_u16(c);
	if (head >> 14 == 3)
		f.last = cursor_u16(c);
	switch (head >> 8) {
	case 0xa5:
	case 0xa7:
	case 0xc0:
	case 0xc2:
		f.opcode |= f.second;
		break;
	case 0xb3:
	case 0xb9:
		f.opcode = head;
		f.first = bits(f.middle, 4, 4);
		f.second = bits(f.middle, 0, 4);
		break;
	case 0xe3:
	case 0xeb:
	case 0xec:
		f.opcode |= bits(f.last, 0, 8);
		break;
	default:
		break;
	}
	return f;
}

/* DWARF numbers the even registers of each eight before the odd ones. */
static unsigned floating_register(unsigned number)
{
	return GENERAL_REGISTERS + (number & 8) + (number & 1) * 4 + (number & 7) / 2;
}

static bool decode_control(const struct s390x_fields *f, struct instruction *in)
{
	bool is_long = f->opcode == BRCL || f->opcode == BRASL;
	int64_t distance =
		2LL * (is_long ? (int32_t)(f->middle << 16 | f->last) : (int16_t)f->middle);

	switch (f->opcode) {
	case ILLEGAL:
		in->flow = FLOW_STOP;
		return true;
	case SVC: /* It holds the call's number, or 0 if that is in r1. */
		if (f->first || f->second)
			emit_constant(in, 1, f->first << 4 | f->second);
		in->flow = FLOW_SYSTEM_CALL;
		return true;
	case BCR:
		if (!f->first)
			in->flow = FLOW_PADDING;
		else if (f->second)
			flow_via(in, f->second == LINK ? FLOW_RETURN : FLOW_INDIRECT_JUMP,
				 f->second);
		break;
	case BC:
		if (f->first)
			in->flow = FLOW_SWITCH;
		break;
	case BRC:
	case BRCL:
		if (f->first)
			flow_to(in, distance == 2 ? FLOW_STOP : FLOW_JUMP, distance);
		break;
	case BASR:
		emit_clobber(in, f->first);
		in->flow = f->second ? FLOW_INDIRECT_CALL : FLOW_NEXT;
		return true;
	case BRAS:
	case BRASL: /* With another register, it steps over a literal pool. */
		emit_clobber(in, f->first);
		if (f->first)
			flow_to(in, f->first == LINK ? FLOW_CALL : FLOW_JUMP, distance);
		return true;
	case BRXH:
	case BRXLE:
	case BRCT:
	case BRCTG:
	case BRXHG:
	case BRXLG:
	case CGRJ:
	case CLGRJ:
	case CRJ:
	case CLRJ:
	case CGIJ ... CLIJ:
		flow_branch(in, distance);
		return true;
	default:
		return false;
	}
	in->may_fall_through = f->first != ALWAYS;
	return true;
}

static void decode_storage(const struct s390x_fields *f, struct instruction *in)
{
	unsigned base = f->middle >> 12 ? f->middle >> 12 : REGISTER_ZERO;
	int32_t offset = sign_extend(bits(f->last, 8, 8) << 12 | bits(f->middle, 0, 12), 20);

	if (f->opcode == LMG || f->opcode == STMG) {
		emit_add(in, REGISTER_SCRATCH, base, offset);
		for (unsigned i = 0; i <= (f->second - f->first) % GENERAL_REGISTERS; i++)
			emit_transfer(in, f->opcode == LMG, (f->first + i) % GENERAL_REGISTERS,
				      REGISTER_SCRATCH, 8LL * i);
	} else if (f->second) { /* Indexed. */
		if (f->opcode != STG)
			emit_clobber(in, f->first);
	} else if (f->opcode == LA || f->opcode == LAY) {
		emit_add(in, f->first, base, offset);
	} else {
		emit_transfer(in, f->opcode == LG, f->first, base, offset);
	}
}

void s390x_decode(struct cursor *c, struct instruction *in)
{
	struct s390x_fields f = read_fields(c);
	int32_t long_immediate = (int32_t)(f.middle << 16 | f.last);

	if (decode_control(&f, in))
		return;
	switch (f.opcode) {
	case LA:
	case LAY:
	case LG:
	case STG:
	case LMG:
	case STMG:
		decode_storage(&f, in);
		break;
	case LGHI:
	case AGHI:
		emit_add(in, f.first, f.opcode == AGHI ? f.first : REGISTER_ZERO,
			 (int16_t)f.middle);
		break;
	case LGFI:
	case AGFI:
		emit_add(in, f.first, f.opcode == AGFI ? f.first : REGISTER_ZERO, long_immediate);
		break;
	case AGHIK:
	case LGR:
		emit_add(in, f.first, f.second, f.opcode == LGR ? 0 : (int16_t)f.middle);
		break;
	case AGR:
	case SGR:
		emit(in, f.opcode == AGR ? OPERATION_SUM : OPERATION_SUBTRACT, f.first, f.first,
		     f.second);
		break;
	case LDGR:
		emit_add(in, floating_register(f.first), f.second, 0);
		break;
	case LGDR:
		emit_add(in, f.first, floating_register(f.second), 0);
		break;
	case NGR:
	case SGRK:
	case NILL:
	case LARL:
		emit_clobber(in, f.first);
		break;
	default:
		break;
	}
}
