/* ARM and Thumb-2. A 32-bit Thumb instruction is taken with its first half word on top. */
#include "arch/decoders/decoding.h"

enum {
	SP = 13,
	LR = 14,
	PC = 15,
	ALWAYS = 14,
	FIRST_PREDICATE = 2
};
enum {
	ARM_SUB = 2,
	ARM_ADD = 4,
	ARM_TST = 8,
	ARM_CMN = 11,
	ARM_MOV = 13,
	ARM_MVN = 15
};
enum {
	THUMB_ORR = 2,
	THUMB_ORN = 3,
	THUMB_ADD = 8,
	THUMB_SUB = 13
};

static uint32_t rotate_right(uint32_t value, unsigned count)
{
	return value >> count | value << (-count & 31);
}

static int64_t with_sign(uint32_t value, bool is_positive)
{
	return is_positive ? value : -(int64_t)value;
}

static void set_condition(struct instruction *in, unsigned condition)
{
	in->predicate = condition < ALWAYS ? (uint8_t)(FIRST_PREDICATE + condition) : 0;
}

static void jump_via(struct instruction *in, unsigned number)
{
	flow_via(in, number == LR ? FLOW_RETURN : FLOW_INDIRECT_JUMP, number);
}

static void move(struct instruction *in, unsigned target, unsigned source)
{
	if (target == PC)
		jump_via(in, source);
	else
		emit(in, source == PC ? OPERATION_CLOBBER : OPERATION_ADD, target, source, 0);
}

static void transfer_list(struct instruction *in, bool is_load, unsigned base, uint32_t list,
			  int64_t offset, int64_t step)
{
	emit_add(in, REGISTER_SCRATCH, base, offset);
	emit_add(in, base, base, step);
	for (int64_t at = 0; list; at += 4, list &= list - 1)
		emit_transfer(in, is_load, (unsigned)__builtin_ctz(list), REGISTER_SCRATCH, at);
}

/* ldm, stm, push, pop: the same fields in both instruction sets. */
static void decode_multiple(uint32_t word, struct instruction *in)
{
	bool is_before = bits(word, 24, 1), is_up = bits(word, 23, 1), is_load = bits(word, 20, 1);
	uint32_t list = bits(word, 0, 16), size = 4 * (uint32_t)__builtin_popcount(list);

	transfer_list(in, is_load, bits(word, 16, 4), list,
		      (is_up ? 0 : -(int64_t)size) + (is_before == is_up ? 4 : 0),
		      bits(word, 21, 1) ? with_sign(size, is_up) : 0);
	if (is_load && bits(list, PC, 1))
		flow_via(in, FLOW_RETURN, PC);
}

static void load_literal(const struct cursor *c, struct instruction *in, unsigned target,
			 int64_t offset)
{
	uint64_t pc = in->mode.is_thumb ? (in->address + 4) & ~UINT64_C(3) : in->address + 8;
	struct cursor ahead = *c;
	uint32_t value;

	cursor_skip(&ahead, pc + (uint64_t)offset - in->address - in->size);
	value = cursor_u32(&ahead);
	emit(in, ahead.overrun ? OPERATION_CLOBBER : OPERATION_ADD, target, REGISTER_ZERO, value);
}

struct access {
	bool is_load, is_indexed, writes_back;
	unsigned base, count, targets[2];
	int64_t offset;
};

static void transfer(const struct cursor *c, struct instruction *in, struct access a)
{
	if (a.base == PC && a.is_load && a.count) {
		load_literal(c, in, a.targets[0], a.offset);
	} else {
		emit_add(in, REGISTER_SCRATCH, a.base, a.is_indexed ? a.offset : 0);
		if (a.writes_back)
			emit_add(in, a.base, a.base, a.offset);
		for (unsigned i = 0; i < a.count; i++)
			emit_transfer(in, a.is_load, a.targets[i], REGISTER_SCRATCH, 4LL * i);
	}
	if (a.is_load && a.count && a.targets[0] == PC)
		flow_via(in, a.base == SP ? FLOW_RETURN : FLOW_INDIRECT_JUMP, PC);
}

/* The fields that most loads and stores share. */
static struct access access_of(uint32_t word, unsigned count, uint32_t offset)
{
	return (struct access){
		.is_load = bits(word, 20, 1),
		.is_indexed = bits(word, 24, 1),
		.writes_back = bits(word, 21, 1) || !bits(word, 24, 1),
		.base = bits(word, 16, 4),
		.count = count,
		.targets = { bits(word, 12, 4), bits(word, 8, 4) },
		.offset = with_sign(offset, bits(word, 23, 1)),
	};
}

/* vpush, vpop, vldr and the like. */
static void decode_coprocessor(uint32_t word, struct instruction *in)
{
	unsigned base = bits(word, 16, 4);

	if (bits(word, 21, 1))
		emit_add(in, base, base, with_sign(bits(word, 0, 8) * 4, bits(word, 23, 1)));
}

static void decode_arm_data(uint32_t word, struct instruction *in)
{
	unsigned opcode = bits(word, 21, 4), target = bits(word, 12, 4), source = bits(word, 16, 4);
	uint32_t immediate = rotate_right(bits(word, 0, 8), 2 * bits(word, 8, 4));
	bool is_immediate = bits(word, 25, 1), is_plain = !is_immediate && !bits(word, 4, 8);
	bool is_sum = (opcode == ARM_ADD || opcode == ARM_SUB) && source != PC;

	if (bits_match(word, 0x0fb00000, 0x03000000)) { /* movw, movt */
		immediate = source << 12 | bits(word, 0, 12);
		emit(in, OPERATION_OR, target, bits(word, 22, 1) ? target : REGISTER_ZERO,
		     immediate << 16 * bits(word, 22, 1));
	} else if (opcode >= ARM_TST && opcode <= ARM_CMN) {
		return;
	} else if (opcode == ARM_MOV && is_plain) {
		move(in, target, bits(word, 0, 4));
	} else if (target == PC && source == PC && !is_immediate) {
		flow_to(in, FLOW_JUMP, 8); /* To the first entry of a table of code. */
	} else if (target == PC) {
		flow_via(in, FLOW_INDIRECT_JUMP, REGISTER_ZERO);
	} else if (is_immediate && (opcode == ARM_MOV || opcode == ARM_MVN)) {
		emit_constant(in, target, opcode == ARM_MOV ? immediate : ~immediate);
	} else if (is_immediate && is_sum) {
		emit_add(in, target, source, with_sign(immediate, opcode == ARM_ADD));
	} else if (is_plain && is_sum) {
		emit(in, opcode == ARM_ADD ? OPERATION_SUM : OPERATION_SUBTRACT, target, source,
		     bits(word, 0, 4));
	} else {
		emit_clobber(in, target);
	}
}

static void decode_arm(const struct cursor *c, uint32_t word, struct instruction *in)
{
	int64_t distance = 8 + signed_bits(word, 0, 24) * 4LL;
	unsigned group = bits(word, 25, 3);

	set_condition(in, word >> 28);
	if (word >> 28 > ALWAYS) {
		if (group == 5) /* blx */
			flow_to(in, FLOW_CALL, distance + 2LL * bits(word, 24, 1));
	} else if (bits_match(word, 0x0ffffff0, 0x012fff10)) { /* bx */
		jump_via(in, bits(word, 0, 4));
	} else if (bits_match(word, 0x0ffffff0, 0x012fff30)) { /* blx */
		in->flow = FLOW_INDIRECT_CALL;
	} else if (word == 0xe1a0e00f) { /* mov lr, pc: with the jump after it, a call on ARMv4 */
		in->flow = FLOW_INDIRECT_CALL;
		in->size += 4;
	} else if (bits_match(word, 0x0ff000f0, 0x07f000f0)) { /* udf */
		in->flow = FLOW_STOP;
	} else if (bits_match(word, 0x0e5000d0, 0x004000d0)) { /* ldrd, strd */
		struct access a = access_of(word, 2, bits(word, 8, 4) << 4 | bits(word, 0, 4));

		a.is_load = !bits(word, 5, 1);
		a.targets[1] = a.targets[0] | 1;
		transfer(c, in, a);
	} else if (group == 1 || (group == 0 && !bits_match(word, 0x90, 0x90))) {
		decode_arm_data(word, in);
	} else if (group == 2) { /* ldr, str; their byte forms move no register of interest */
		transfer(c, in, access_of(word, !bits(word, 22, 1), bits(word, 0, 12)));
	} else if (bits_match(word, 0x0e10f010, 0x0610f000)) { /* ldr pc, [base, index] */
		in->flow = FLOW_SWITCH;
	} else if (group == 4) {
		decode_multiple(word, in);
	} else if (group == 5) { /* b, bl */
		flow_to(in, bits(word, 24, 1) ? FLOW_CALL : FLOW_JUMP, distance);
	} else if (group == 6) {
		decode_coprocessor(word, in);
	} else if (bits(word, 24, 4) == 15) { /* svc */
		in->flow = FLOW_SYSTEM_CALL;
	}
}

static void decode_thumb_branch(uint32_t word, struct instruction *in)
{
	uint32_t sign = bits(word, 26, 1), j1 = bits(word, 13, 1), j2 = bits(word, 11, 1);
	uint32_t low = bits(word, 0, 11) << 1;

	if (word & 0x5000) { /* b.w, bl, blx */
		flow_to(in, bits(word, 14, 1) ? FLOW_CALL : FLOW_JUMP,
			4 + sign_extend(sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 |
						bits(word, 16, 10) << 12 | low,
					25));
	} else if (bits(word, 22, 4) < ALWAYS) {
		flow_branch(in, 4 + sign_extend(sign << 20 | j2 << 19 | j1 << 18 |
							bits(word, 16, 6) << 12 | low,
						21));
	} else if (word == 0xf3af8000) { /* nop.w */
		in->flow = FLOW_PADDING;
	} else if (bits_match(word, 0xfff0f000, 0xf7f0a000)) { /* udf.w */
		in->flow = FLOW_STOP;
	}
}

static uint32_t thumb_immediate(uint32_t field)
{
	static const uint32_t repeats[] = { 1, 0x00010001, 0x01000100, 0x01010101 };

	if (field >> 10)
		return rotate_right(0x80 | bits(field, 0, 7), field >> 7);
	return bits(field, 0, 8) * repeats[field >> 8];
}

static void decode_thumb_data(uint32_t word, struct instruction *in)
{
	unsigned opcode = bits(word, 21, 4), target = bits(word, 8, 4), source = bits(word, 16, 4);
	uint32_t field = bits(word, 26, 1) << 11 | bits(word, 12, 3) << 8 | bits(word, 0, 8);
	bool is_modified = bits_match(word, 0xfa000000, 0xf0000000);
	bool is_plain = bits_match(word, 0xfe0070f0, 0xea000000);
	bool is_sum = opcode == THUMB_ADD || opcode == THUMB_SUB;

	if (target == PC) /* A comparison. */
		return;
	if (is_modified && is_sum)
		emit_add(in, target, source,
			 with_sign(thumb_immediate(field), opcode == THUMB_ADD));
	else if (is_modified && source == PC && (opcode == THUMB_ORR || opcode == THUMB_ORN))
		emit_constant(in, target, thumb_immediate(field) ^ (opcode == THUMB_ORN ? ~0U : 0));
	else if (is_plain && is_sum)
		emit(in, opcode == THUMB_ADD ? OPERATION_SUM : OPERATION_SUBTRACT, target, source,
		     bits(word, 0, 4));
	else if (is_plain && opcode == THUMB_ORR && source == PC)
		move(in, target, bits(word, 0, 4));
	else if (bits_match(word, 0xfb500000, 0xf2000000) && source != PC) /* addw, subw */
		emit_add(in, target, source, with_sign(field, !bits(word, 23, 1)));
	else if (bits_match(word, 0xfb700000, 0xf2400000)) /* movw, movt */
		emit(in, OPERATION_OR, target, bits(word, 23, 1) ? target : REGISTER_ZERO,
		     (source << 12 | field) << 16 * bits(word, 23, 1));
	else
		emit_clobber(in, target);
}

static void decode_thumb_word_access(const struct cursor *c, uint32_t word, struct instruction *in)
{
	struct access a = access_of(word, 1, bits(word, 0, 12));

	if (bits(word, 23, 1) || a.base == PC) {
		a.is_indexed = true;
		a.writes_back = false;
	} else if (bits(word, 11, 1)) {
		a.is_indexed = bits(word, 10, 1);
		a.writes_back = bits(word, 8, 1);
		a.offset = with_sign(bits(word, 0, 8), bits(word, 9, 1));
	} else { /* With an index register. */
		if (a.is_load)
			emit_clobber(in, a.targets[0]);
		if (a.is_load && a.targets[0] == PC)
			in->flow = FLOW_SWITCH;
		return;
	}
	transfer(c, in, a);
}

static void decode_thumb_32(const struct cursor *c, uint32_t word, struct instruction *in)
{
	struct cursor table = *c;

	if (bits_match(word, 0xf8008000, 0xf0008000))
		decode_thumb_branch(word, in);
	else if (bits_match(word, 0xffffffe0, 0xe8dff000)) /* tbb, tbh: take the first case */
		flow_to(in, FLOW_JUMP,
			4 + 2LL * (bits(word, 4, 1) ? cursor_u16(&table) : cursor_u8(&table)));
	else if (bits_match(word, 0xfe400000, 0xe8000000))
		decode_multiple(word, in);
	else if (bits_match(word, 0xfe400000, 0xe8400000) && (word & 0x01200000)) /* ldrd, strd */
		transfer(c, in, access_of(word, 2, bits(word, 0, 8) * 4));
	else if (bits_match(word, 0xf8000000, 0xf0000000) ||
		 bits_match(word, 0xfe000000, 0xea000000))
		decode_thumb_data(word, in);
	else if (bits_match(word, 0xff600000, 0xf8400000))
		decode_thumb_word_access(c, word, in);
	else if (bits_match(word, 0xfe000000, 0xec000000))
		decode_coprocessor(word, in);
}

/* add, cmp, mov, bx and blx with any register. */
static void decode_thumb_special(uint32_t half, struct instruction *in)
{
	unsigned target = bits(half, 7, 1) << 3 | bits(half, 0, 3), source = bits(half, 3, 4);
	unsigned opcode = bits(half, 8, 2);

	if (opcode == 0 && target == PC) {
		in->flow = FLOW_SWITCH;
	} else if (opcode == 0) {
		emit(in, source == PC ? OPERATION_CLOBBER : OPERATION_SUM, target, target, source);
	} else if (opcode == 2) {
		move(in, target, source);
	} else if (opcode == 3 && bits(half, 7, 1)) {
		in->flow = FLOW_INDIRECT_CALL;
	} else if (opcode == 3 && source == PC) { /* On to ARM code, as in a PLT stub. */
		flow_to(in, FLOW_JUMP, 4);
		in->mode.is_thumb = false;
	} else if (opcode == 3) {
		jump_via(in, source);
	}
}

static void decode_thumb_miscellaneous(uint32_t half, struct instruction *in)
{
	uint32_t list = bits(half, 0, 8);

	if (half >> 8 == 0xb0) /* add sp, sub sp */
		emit_add(in, SP, SP, with_sign(bits(half, 0, 7) * 4, !bits(half, 7, 1)));
	else if (bits_match(half, 0xf500, 0xb100)) /* cbz, cbnz */
		flow_branch(in, 4 + (bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1));
	else if (bits_match(half, 0xfe00, 0xb400)) /* push, as stmdb sp! */
		decode_multiple(0xe92d0000 | list | bits(half, 8, 1) << LR, in);
	else if (bits_match(half, 0xfe00, 0xbc00)) /* pop, as ldmia sp! */
		decode_multiple(0xe8bd0000 | list | bits(half, 8, 1) << PC, in);
	else if (half == 0xbf00) /* nop */
		in->flow = FLOW_PADDING;
	else if (half >> 8 == 0xbf && bits(half, 0, 4)) /* it */
		in->mode.if_then = (uint8_t)half;
	else if (half >> 8 == 0xbe) /* bkpt */
		in->flow = FLOW_STOP;
}

static void decode_thumb_16(const struct cursor *c, uint32_t half, struct instruction *in)
{
	unsigned low = bits(half, 0, 3), middle = bits(half, 3, 3), high = bits(half, 8, 3);
	uint32_t byte = bits(half, 0, 8);
	bool variant = bits(half, 11, 1);

	if (half >> 11 == 0) /* lsls */
		emit(in, OPERATION_SHIFT, low, middle, bits(half, 6, 5));
	else if (bits_match(half, 0xfc00, 0x1c00)) /* adds, subs of 3 bits */
		emit_add(in, low, middle, with_sign(bits(half, 6, 3), !bits(half, 9, 1)));
	else if (half >> 13 == 0)
		emit_clobber(in, low);
	else if (half >> 11 == 4) /* movs */
		emit_constant(in, high, byte);
	else if (half >> 12 == 3) /* adds, subs of 8 bits */
		emit_add(in, high, high, with_sign(byte, !variant));
	else if (bits_match(half, 0xfc00, 0x4400))
		decode_thumb_special(half, in);
	else if (bits_match(half, 0xf800, 0x4800))
		load_literal(c, in, high, byte * 4LL);
	else if (half >> 12 == 6) /* ldr, str */
		emit_transfer(in, variant, low, middle, bits(half, 6, 5) * 4LL);
	else if (half >> 12 == 9) /* ldr, str from sp */
		emit_transfer(in, variant, high, SP, byte * 4LL);
	else if (half >> 12 == 10) /* adr; add from sp */
		emit(in, variant ? OPERATION_ADD : OPERATION_CLOBBER, high, SP, byte * 4LL);
	else if (half >> 12 == 11)
		decode_thumb_miscellaneous(half, in);
	else if (half >> 9 == 0x6f) /* udf; svc */
		in->flow = bits(half, 8, 1) ? FLOW_SYSTEM_CALL : FLOW_STOP;
	else if (half >> 12 == 13)
		flow_branch(in, 4 + signed_bits(half, 0, 8) * 2LL);
	else if (half >> 12 == 14)
		flow_to(in, FLOW_JUMP, 4 + signed_bits(half, 0, 11) * 2LL);
}

static void step_if_then(struct instruction *in)
{
	uint8_t state = in->mode.if_then;

	if (state)
		set_condition(in, state >> 4);
	in->mode.if_then =
		bits(state, 0, 3) ? (uint8_t)((state & 0xe0) | bits(state, 0, 4) << 1) : 0;
}

void arm_decode(struct cursor *c, struct instruction *in)
{
	uint32_t word;

	in->size = 4;
	if (!in->mode.is_thumb) {
		word = cursor_u32(c);
		decode_arm(c, word, in);
		cursor_skip(c, in->size - 4U);
		return;
	}
	step_if_then(in);
	word = cursor_u16(c);
	if (word >= 0xe800) {
		word = word << 16 | cursor_u16(c);
		decode_thumb_32(c, word, in);
	} else {
		in->size = 2;
		decode_thumb_16(c, word, in);
	}
}
