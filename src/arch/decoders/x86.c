/* i386 and x86-64. */
#include <limits.h>

#include "arch/decoders/decoding.h"

enum {
	SP = 4,
	BP = 5
};
enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8
};
enum {
	GROUP_ADD = 0,
	GROUP_SUB = 5,
	GROUP_CMP = 7
};
enum {
	GROUP_CALL = 2,
	GROUP_JUMP = 4,
	GROUP_PUSH = 6
};

#define MAX_INSTRUCTION_SIZE 15

/*
 * What follows each opcode. m: ModRM; b, w, z: an immediate of 1, 2, and 2 or 4 bytes; B, Z: ModRM
 * and such an immediate; v: a full-size immediate; a: an address; e: 3 bytes; f: a far pointer;
 * t, T: as B and Z for `test`, else as m; p: it is a prefix; x: it is no instruction.
 */
static const char one_byte_forms[] = "mmmmbz..mmmmbz.."
				     "mmmmbz..mmmmbz.."
				     "mmmmbzp.mmmmbzp."
				     "mmmmbzp.mmmmbzp."
				     "................"
				     "................"
				     "..mmppppzZbB...."
				     "bbbbbbbbbbbbbbbb"
				     "BZBBmmmmmmmmmmmm"
				     "..........f....."
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.mmBZe.w..b.."
				     "mmmmbbx.mmmmmmmm"
				     "bbbbbbbbzzfb...."
				     "p.pp..tT......mm";
static const char two_byte_forms[] = "mmmmx.....x.xm.B"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmxxxxmmmmmmmm"
				     "......x.mxBxxxxx"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "BBBBmmm.mmxxmmmm"
				     "zzzzzzzzzzzzzzzz"
				     "mmmmmmmmmmmmmmmm"
				     "...mBmxx...mBmmm"
				     "mmmmmmmmmmBmmmmm"
				     "mmBmBBBm........"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm";

struct x86_fields {
	bool is_64, has_short_operand, has_short_address, has_segment;
	unsigned rex, opcode; /* 0x0fNN for two bytes; UINT_MAX for vector instructions. */
	unsigned group;	      /* ModRM's middle field, without REX. */
	unsigned reg, rm;     /* rm is the register operand, or the base in memory. */
	bool is_memory, is_indexed;
	int32_t displacement, immediate;
};

static unsigned row_number(const struct x86_fields *f, unsigned low, unsigned rex_bit)
{
	static const uint8_t numbers_64[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	if (f->rex & rex_bit)
		return 8 + low;
	return f->is_64 ? numbers_64[low] : low;
}

static int32_t read_signed(struct cursor *c, unsigned size)
{
	if (size == 1)
		return sign_extend(cursor_u8(c), 8);
	return size == 2 ? (int16_t)cursor_u16(c) : (int32_t)cursor_u32(c);
}

static void read_modrm(struct cursor *c, struct x86_fields *f)
{
	unsigned modrm = cursor_u8(c), mod = modrm >> 6, base = bits(modrm, 0, 3);

	f->group = bits(modrm, 3, 3);
	f->reg = row_number(f, f->group, REX_R);
	f->is_memory = mod != 3;
	if (f->is_memory && base == SP) {
		unsigned sib = cursor_u8(c);

		f->is_indexed = bits(sib, 3, 3) != SP || (f->rex & REX_X);
		base = bits(sib, 0, 3);
	}
	f->rm = mod == 0 && base == BP ? REGISTER_ZERO : row_number(f, base, REX_B);
	if (mod == 1 || mod == 2 || f->rm == REGISTER_ZERO)
		f->displacement = read_signed(c, mod == 1 ? 1 : 4);
}

/* The form of a VEX, EVEX or XOP instruction whose first byte has been read. */
static char read_vector_opcode(struct cursor *c, unsigned escape)
{
	unsigned payload = cursor_u8(c),
		 map = escape == 0xc5 ? 1 : bits(payload, 0, escape == 0x62 ? 3 : 5);
	unsigned opcode;

	cursor_skip(c, escape == 0xc5 ? 0 : escape == 0x62 ? 2 : 1);
	opcode = cursor_u8(c);
	if (map == 1 && (opcode == 0x77 || two_byte_forms[opcode] == 'B'))
		return two_byte_forms[opcode];
	return map == 3 || map == 8 ? 'B' : 'm';
}

static char read_opcode(struct cursor *c, struct x86_fields *f)
{
	struct cursor ahead;
	unsigned byte, next;

	for (unsigned i = 0;; i++) {
		byte = cursor_u8(c);
		if (i == MAX_INSTRUCTION_SIZE)
			return 'x';
		if (f->is_64 && byte >> 4 == 4)
			f->rex = byte;
		else if (one_byte_forms[byte] != 'p')
			break;
		f->has_short_operand |= byte == 0x66;
		f->has_short_address |= byte == 0x67;
		f->has_segment |= byte == 0x64 || byte == 0x65;
	}
	ahead = *c;
	next = cursor_u8(&ahead);
	if (((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && (f->is_64 || next >> 6 == 3)) ||
	    (byte == 0x8f && bits(next, 3, 2))) {
		f->opcode = UINT_MAX;
		return read_vector_opcode(c, byte);
	}
	f->opcode = byte;
	if (byte != 0x0f)
		return one_byte_forms[byte];
	f->opcode = byte << 8 | cursor_u8(c);
	if (next == 0x38 || next == 0x3a)
		cursor_u8(c);
	return two_byte_forms[next];
}

static bool read_fields(struct cursor *c, struct x86_fields *f)
{
	char form = read_opcode(c, f);
	unsigned full = f->has_short_operand && !(f->rex & REX_W) ? 2 : 4;

	if (strchr("mBZtT", form))
		read_modrm(c, f);
	if (form == 'b' || form == 'B' || (form == 't' && f->group < 2))
		f->immediate = read_signed(c, 1);
	else if (strchr("zZv", form) || (form == 'T' && f->group < 2))
		f->immediate = read_signed(c, full);
	else if (form == 'w' || form == 'e')
		f->immediate = cursor_u16(c);
	else if (form == 'a')
		cursor_skip(c, (f->is_64 ? 8U : 4U) >> f->has_short_address);
	if (form == 'e')
		cursor_u8(c);
	if (form == 'v' && (f->rex & REX_W))
		cursor_u32(c);
	return form != 'x' && form != 'f';
}

static int word_size(const struct x86_fields *f)
{
	return f->is_64 ? 8 : 4;
}

static void push(const struct x86_fields *f, struct instruction *in, unsigned source)
{
	unsigned sp = row_number(f, SP, 0);

	emit(in, OPERATION_STORE, source, sp, -word_size(f));
	emit_add(in, sp, sp, -word_size(f));
}

static void pop(const struct x86_fields *f, struct instruction *in, unsigned target)
{
	unsigned sp = row_number(f, SP, 0);

	emit_add(in, sp, sp, word_size(f));
	emit(in, OPERATION_LOAD, target, sp, -word_size(f));
}

static bool decode_control(const struct x86_fields *f, int64_t size, struct instruction *in)
{
	switch (f->opcode) {
	case 0x70 ... 0x7f: /* jcc, loop */
	case 0xe0 ... 0xe3:
	case 0x0f80 ... 0x0f8f:
		flow_branch(in, size + f->immediate);
		return true;
	case 0xe8: /* call; to the next instruction, it only reads the pc */
		if (f->immediate)
			flow_to(in, FLOW_CALL, size + f->immediate);
		else
			push(f, in, REGISTER_ZERO);
		return true;
	case 0xe9: /* jmp */
	case 0xeb:
		flow_to(in, FLOW_JUMP, size + f->immediate);
		return true;
	case 0xc2: /* ret; the arguments that it drops lie above the frame */
	case 0xc3:
		pop(f, in, REGISTER_SCRATCH);
		flow_via(in, FLOW_RETURN, REGISTER_SCRATCH);
		return true;
	case 0xff:
		if (f->group == GROUP_CALL)
			in->flow = FLOW_INDIRECT_CALL;
		else if (f->group == GROUP_JUMP)
			flow_via(in, f->is_indexed ? FLOW_SWITCH : FLOW_INDIRECT_JUMP,
				 f->is_memory ? REGISTER_ZERO : f->rm);
		else if (f->group == GROUP_PUSH)
			push(f, in, REGISTER_ZERO);
		return true;
	case 0xcd: /* int, syscall, sysenter */
	case 0x0f05:
	case 0x0f34:
		in->flow = FLOW_SYSTEM_CALL;
		return true;
	case 0x90: /* nop */
	case 0x0f1f:
		in->flow = FLOW_PADDING;
		return true;
	case 0xca ... 0xcc: /* retf, int3, iret, hlt, ud2, ud1 */
	case 0xcf:
	case 0xf4:
	case 0x0f0b:
	case 0x0fb9:
		in->flow = FLOW_STOP;
		return true;
	default:
		return false;
	}
}

static bool decode_stack(const struct x86_fields *f, struct instruction *in)
{
	unsigned sp = row_number(f, SP, 0), bp = row_number(f, BP, 0);

	switch (f->opcode) {
	case 0x50 ... 0x57:
		push(f, in, row_number(f, f->opcode & 7, REX_B));
		return true;
	case 0x58 ... 0x5f:
		pop(f, in, row_number(f, f->opcode & 7, REX_B));
		return true;
	case 0x68: /* push immediate, pushf */
	case 0x6a:
	case 0x9c:
		push(f, in, REGISTER_ZERO);
		return true;
	case 0x8f: /* pop to memory, popf */
	case 0x9d:
		pop(f, in, REGISTER_ZERO);
		return true;
	case 0x60: /* pusha, popa, enter: no compiler makes them */
	case 0x61:
	case 0xc8:
		emit_clobber(in, sp);
		return true;
	case 0xc9: /* leave */
		emit_add(in, sp, bp, 0);
		pop(f, in, bp);
		return true;
	default:
		return false;
	}
}

static void decode_data(const struct x86_fields *f, struct instruction *in)
{
	bool is_word = f->is_64 ? f->rex & REX_W : !f->has_short_operand;
	bool is_exact = is_word && !f->is_indexed && !f->has_segment;
	bool to_reg = f->opcode & 2;
	unsigned target = to_reg ? f->reg : f->is_memory ? REGISTER_ZERO : f->rm;
	unsigned source = to_reg ? f->rm : f->reg;

	switch (f->opcode) {
	case 0x89: /* mov */
	case 0x8b:
		if (is_exact && f->is_memory)
			emit_transfer(in, to_reg, f->reg, f->rm, f->displacement);
		else
			emit(in, is_exact ? OPERATION_ADD : OPERATION_CLOBBER, target, source, 0);
		break;
	case 0x8d: /* lea; of a register to itself, i386's long nop */
		emit(in, is_exact && f->rm != REGISTER_ZERO ? OPERATION_ADD : OPERATION_CLOBBER,
		     f->reg, f->rm, f->displacement);
		if (is_exact && f->reg == f->rm && !f->displacement)
			in->flow = FLOW_PADDING;
		break;
	case 0x81: /* arithmetic with an immediate */
	case 0x83:
		if (f->is_memory || f->group == GROUP_CMP)
			break;
		if (is_word && (f->group == GROUP_ADD || f->group == GROUP_SUB))
			emit_add(in, f->rm, f->rm,
				 f->group == GROUP_ADD ? f->immediate : -(int64_t)f->immediate);
		else
			emit_clobber(in, f->rm);
		break;
	case 0x01: /* add, sub */
	case 0x03:
	case 0x29:
	case 0x2b:
		/* Never a known distance: what a register adds to sp has been computed. */
		emit_clobber(in, REGISTER_SCRATCH);
		emit(in, OPERATION_SUM, target, target, REGISTER_SCRATCH);
		break;
	case 0x09: /* or, and */
	case 0x0b:
	case 0x21:
	case 0x23:
		emit_clobber(in, target);
		break;
	case 0x31: /* xor */
	case 0x33:
		emit(in, !f->is_memory && source == target ? OPERATION_ADD : OPERATION_CLOBBER,
		     target, REGISTER_ZERO, 0);
		break;
	case 0x40: /* inc %eax and mov to %al, by which musl counts up to a system call's number */
		emit_add(in, 0, 0, 1);
		break;
	case 0xb0:
		emit(in, OPERATION_OR, 0, 0, f->immediate & 0xff);
		break;
	case 0xb8 ... 0xbf: /* mov immediate */
		emit_constant(in, row_number(f, f->opcode & 7, REX_B), f->immediate);
		break;
	default:
		break;
	}
}

static void decode(struct cursor *c, bool is_64, struct instruction *in)
{
	struct x86_fields f = { .is_64 = is_64 };
	size_t left = cursor_left(c);

	if (!read_fields(c, &f))
		in->flow = FLOW_STOP;
	else if (!decode_control(&f, (int64_t)(left - cursor_left(c)), in) && !decode_stack(&f, in))
		decode_data(&f, in);
}

void i386_decode(struct cursor *c, struct instruction *in)
{
	decode(c, false, in);
}

void x86_64_decode(struct cursor *c, struct instruction *in)
{
	decode(c, true, in);
}
