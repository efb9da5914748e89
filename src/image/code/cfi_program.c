/* Running a function's call frame instructions up to one address. */
#include "image/code/cfi.h"

#define MAX_REMEMBERED_ROWS 16

enum cfi_instruction {
	CFI_NOP,
	CFI_SET_LOC,
	CFI_ADVANCE_LOC1,
	CFI_ADVANCE_LOC2,
	CFI_ADVANCE_LOC4,
	CFI_OFFSET_EXTENDED,
	CFI_RESTORE_EXTENDED,
	CFI_UNDEFINED,
	CFI_SAME_VALUE,
	CFI_REGISTER,
	CFI_REMEMBER_STATE,
	CFI_RESTORE_STATE,
	CFI_DEF_CFA,
	CFI_DEF_CFA_REGISTER,
	CFI_DEF_CFA_OFFSET,
	CFI_DEF_CFA_EXPRESSION,
	CFI_EXPRESSION,
	CFI_OFFSET_EXTENDED_SF,
	CFI_DEF_CFA_SF,
	CFI_DEF_CFA_OFFSET_SF,
	CFI_VAL_OFFSET,
	CFI_VAL_OFFSET_SF,
	CFI_VAL_EXPRESSION,
	CFI_MIPS_ADVANCE_LOC8 = 0x1d,
	CFI_AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFI_AARCH64_NEGATE_RA_STATE,
	CFI_GNU_ARGS_SIZE,
	CFI_GNU_NEGATIVE_OFFSET_EXTENDED,
	/* These three have an operand in their low bits. */
	CFI_ADVANCE_LOC = 0x40,
	CFI_OFFSET = 0x80,
	CFI_RESTORE = 0xc0,
	CFI_OPERAND_MASK = 0x3f,
};

/* Only what has changed since is saved, as large functions remember a row at every return. */
struct remembered_row {
	struct cfa_rule cfa;
	uint64_t changed; /* A bit for each register. */
	struct place registers[REGISTER_COUNT];
};

struct interpreter {
	const struct cfi_function *function;
	const struct arch *arch;
	struct cursor c;
	uint64_t location;
	struct unwind_row *row;
	struct unwind_row initial;
	size_t remembered_count;
	struct remembered_row remembered[MAX_REMEMBERED_ROWS];
};

static uint8_t slot_of(const struct interpreter *in, uint64_t column)
{
	uint8_t slot = register_from_dwarf(in->arch, column);

	return slot == REGISTER_NONE && column == in->function->return_column ? REGISTER_SPECIAL_PC
									      : slot;
}

static void set_slot(struct interpreter *in, uint8_t slot, struct place place)
{
	struct remembered_row *last =
		in->remembered_count ? &in->remembered[in->remembered_count - 1] : NULL;

	if (last && !(last->changed >> slot & 1)) {
		last->changed |= UINT64_C(1) << slot;
		last->registers[slot] = in->row->registers[slot];
	}
	in->row->registers[slot] = place;
}

static void set_place(struct interpreter *in, uint64_t column, struct place place)
{
	uint8_t slot = slot_of(in, column);

	if (slot != REGISTER_NONE)
		set_slot(in, slot, place);
}

static int64_t read_factored(struct interpreter *in, bool is_signed)
{
	return (int64_t)(cursor_leb128(&in->c, is_signed) * (uint64_t)in->function->data_alignment);
}

static void set_offset(struct interpreter *in, uint64_t column, enum place_kind kind,
		       bool is_signed)
{
	set_place(in, column,
		  (struct place){ .kind = kind, .offset = read_factored(in, is_signed) });
}

static void set_negative_offset(struct interpreter *in, uint64_t column)
{
	int64_t offset = (int64_t)(0 - (uint64_t)read_factored(in, false));

	set_place(in, column, (struct place){ .kind = PLACE_AT_CFA, .offset = offset });
}

static void set_expression(struct interpreter *in, uint64_t column, enum place_kind kind)
{
	struct bytes code = cursor_bytes(&in->c, cursor_uleb(&in->c));

	set_place(in, column,
		  (struct place){ .kind = kind,
				  .expression_size = (uint32_t)code.size,
				  .expression = code.data });
}

static void set_source(struct interpreter *in, uint64_t column)
{
	uint8_t source = register_from_dwarf(in->arch, cursor_uleb(&in->c));

	set_place(in, column, (struct place){ .kind = PLACE_IN_REGISTER, .source = source });
}

static void restore(struct interpreter *in, uint64_t column)
{
	uint8_t slot = slot_of(in, column);

	if (slot != REGISTER_NONE)
		set_slot(in, slot, in->initial.registers[slot]);
}

static void set_cfa_base(struct interpreter *in)
{
	in->row->cfa.kind = CFA_REGISTER;
	in->row->cfa.base = register_from_dwarf(in->arch, cursor_uleb(&in->c));
}

static void advance(struct interpreter *in, uint64_t units)
{
	in->location += units * in->function->code_alignment;
}

static void remember_state(struct interpreter *in)
{
	if (in->remembered_count == MAX_REMEMBERED_ROWS) {
		cursor_fail(&in->c);
		return;
	}
	in->remembered[in->remembered_count].cfa = in->row->cfa;
	in->remembered[in->remembered_count++].changed = 0;
}

static void restore_state(struct interpreter *in)
{
	const struct remembered_row *last;

	if (!in->remembered_count) {
		cursor_fail(&in->c);
		return;
	}
	last = &in->remembered[--in->remembered_count];
	in->row->cfa = last->cfa;
	for (uint64_t left = last->changed; left; left &= left - 1)
		in->row->registers[__builtin_ctzll(left)] = last->registers[__builtin_ctzll(left)];
}

static void run_other(struct interpreter *in, uint8_t instruction)
{
	struct cursor *c = &in->c;
	struct cfa_rule *cfa = &in->row->cfa;

	switch (instruction >= CFI_OFFSET ? CFI_OFFSET : instruction) {
	case CFI_OFFSET:
		set_offset(in, instruction & CFI_OPERAND_MASK, PLACE_AT_CFA, false);
		break;
	case CFI_REMEMBER_STATE:
		remember_state(in);
		break;
	case CFI_RESTORE_STATE:
		restore_state(in);
		break;
	case CFI_ADVANCE_LOC1:
		advance(in, cursor_u8(c));
		break;
	case CFI_ADVANCE_LOC2:
		advance(in, cursor_u16(c));
		break;
	case CFI_ADVANCE_LOC4:
		advance(in, cursor_u32(c));
		break;
	case CFI_MIPS_ADVANCE_LOC8:
		advance(in, cursor_u64(c));
		break;
	case CFI_SET_LOC:
		in->location = cursor_word(c, in->function->is_64);
		break;
	case CFI_OFFSET_EXTENDED:
	case CFI_OFFSET_EXTENDED_SF:
		set_offset(in, cursor_uleb(c), PLACE_AT_CFA, instruction == CFI_OFFSET_EXTENDED_SF);
		break;
	case CFI_VAL_OFFSET:
	case CFI_VAL_OFFSET_SF:
		set_offset(in, cursor_uleb(c), PLACE_IS_CFA, instruction == CFI_VAL_OFFSET_SF);
		break;
	case CFI_GNU_NEGATIVE_OFFSET_EXTENDED:
		set_negative_offset(in, cursor_uleb(c));
		break;
	case CFI_EXPRESSION:
		set_expression(in, cursor_uleb(c), PLACE_AT_EXPRESSION);
		break;
	case CFI_VAL_EXPRESSION:
		set_expression(in, cursor_uleb(c), PLACE_IS_EXPRESSION);
		break;
	case CFI_REGISTER:
		set_source(in, cursor_uleb(c));
		break;
	case CFI_UNDEFINED:
		set_place(in, cursor_uleb(c), (struct place){ .kind = PLACE_UNDEFINED });
		break;
	case CFI_SAME_VALUE:
		set_place(in, cursor_uleb(c), (struct place){ .kind = PLACE_SAME });
		break;
	case CFI_RESTORE_EXTENDED:
		restore(in, cursor_uleb(c));
		break;
	case CFI_DEF_CFA:
		set_cfa_base(in);
		cfa->offset = (int64_t)cursor_uleb(c);
		break;
	case CFI_DEF_CFA_SF:
		set_cfa_base(in);
		cfa->offset = read_factored(in, true);
		break;
	case CFI_DEF_CFA_REGISTER:
		set_cfa_base(in);
		break;
	case CFI_DEF_CFA_OFFSET_SF:
		cfa->offset = read_factored(in, true);
		break;
	case CFI_DEF_CFA_EXPRESSION:
		cfa->kind = CFA_EXPRESSION;
		cfa->expression = cursor_bytes(c, cursor_uleb(c));
		break;
	case CFI_GNU_ARGS_SIZE:
		cursor_uleb(c);
		break;
	/* Signatures are masked off every return address, so who signs need not be tracked. */
	case CFI_AARCH64_NEGATE_RA_STATE:
	case CFI_AARCH64_NEGATE_RA_STATE_WITH_PC:
	case CFI_NOP:
		break;
	default:
		cursor_fail(c);
	}
}

/*
 * The common instructions come in patterns that the processor predicts as branches, but not as a
 * jump through a table. Their cursor is a copy, which can stay in registers.
 */
static bool run(struct interpreter *in, struct bytes program, uint64_t address)
{
	struct cursor c = cursor_over(program, in->function->swap);

	while (cursor_left(&c) && in->location <= address) {
		uint8_t instruction = cursor_u8(&c), operand = instruction & CFI_OPERAND_MASK;

		if (instruction - operand == CFI_ADVANCE_LOC) {
			advance(in, operand);
		} else if (instruction == CFI_DEF_CFA_OFFSET) {
			in->row->cfa.offset = (int64_t)cursor_uleb(&c);
		} else if (instruction - operand == CFI_RESTORE) {
			restore(in, operand);
		} else {
			in->c = c;
			run_other(in, instruction);
			c = in->c;
		}
	}
	return !c.overrun;
}

bool cfi_function_row(const struct cfi_function *function, const struct arch *arch,
		      uint64_t address, struct unwind_row *row)
{
	struct interpreter in; /* Not zeroed: most of it is rows that are seldom used. */

	in.function = function;
	in.arch = arch;
	in.location = function->start;
	in.row = row;
	in.remembered_count = 0;
	in.initial = *row = (struct unwind_row){
		.cfa.base = REGISTER_NONE,
		.return_register = slot_of(&in, function->return_column),
		.is_signal_frame = function->is_signal_frame,
		.is_trampoline = function->is_signal_frame,
	};
	if (!run(&in, function->common_program, address))
		return false;
	in.initial = *row;
	return run(&in, function->program, address) &&
	       (row->cfa.kind == CFA_EXPRESSION || row->cfa.base != REGISTER_NONE);
}
