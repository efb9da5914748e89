#include "unwind/expression.h"
#include "unwind/fallback.h"

#define LARGEST_SIGNAL_FRAME (64 << 10)

static enum evaluation read_register(const struct frame_state *state, uint8_t number,
				     uint64_t *value)
{
	if (!register_is_known(state->registers, number))
		return EVALUATION_FAILED;
	*value = state->registers->values[number];
	return EVALUATED;
}

static enum evaluation find_cfa(const struct cfa_rule *rule, const struct frame_state *state,
				uint64_t *cfa)
{
	enum evaluation result;

	if (rule->kind == CFA_EXPRESSION)
		return expression_evaluate(rule->expression, state, NULL, cfa);
	if (read_register(state, rule->base, cfa) != EVALUATED)
		return EVALUATION_FAILED;
	*cfa += (uint64_t)rule->offset;
	if (rule->kind == CFA_REGISTER)
		return EVALUATED;
	result = frame_state_load(state, *cfa, cfa);
	*cfa += (uint64_t)rule->addend;
	return result;
}

static enum evaluation find_value(const struct place *place, uint8_t number,
				  const struct frame_state *state, uint64_t cfa, uint64_t *value)
{
	enum evaluation result = EVALUATED;

	switch (place->kind) {
	case PLACE_SAME:
		return read_register(state, number, value);
	case PLACE_IN_REGISTER:
		return read_register(state, place->source, value);
	case PLACE_AT_CFA:
	case PLACE_IS_CFA:
		*value = cfa + (uint64_t)place->offset;
		break;
	case PLACE_AT_REGISTER:
		if (read_register(state, place->source, value) != EVALUATED)
			return EVALUATION_FAILED;
		*value += (uint64_t)place->offset;
		break;
	case PLACE_AT_EXPRESSION:
	case PLACE_IS_EXPRESSION:
		result = expression_evaluate(
			(struct bytes){ place->expression, place->expression_size }, state, &cfa,
			value);
		break;
	default:
		return EVALUATION_FAILED;
	}
	if (result != EVALUATED || place->kind == PLACE_IS_CFA ||
	    place->kind == PLACE_IS_EXPRESSION)
		return result;
	/* Just below the copy, an epilogue has popped the slot into the register already. */
	if (*value < state->stack->start && state->stack->start - *value < LARGEST_STACK_COPY)
		return read_register(state, number, value);
	return frame_state_load(state, *value, value);
}

/* Replaces a frame's registers with its caller's. */
static enum evaluation apply_row(const struct walk *walk, const struct unwind_row *row,
				 struct registers *registers, uint64_t *missed)
{
	const struct arch *arch = walk->arch;
	const struct frame_state state = { arch, registers, &walk->stack, missed };
	struct registers caller = { .known = 0 };
	uint64_t cfa, pc, value;
	enum evaluation result = find_cfa(&row->cfa, &state, &cfa);

	if (result == EVALUATED)
		result = find_value(&row->registers[row->return_register], row->return_register,
				    &state, cfa, &pc);
	if (result != EVALUATED)
		return result;
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (find_value(&row->registers[i], (uint8_t)i, &state, cfa, &value) == EVALUATED)
			register_set(&caller, i, value);
	}
	if (row->registers[arch->sp].kind == PLACE_SAME || !register_is_known(&caller, arch->sp) ||
	    (arch->cfa_bias && !row->is_signal_frame))
		register_set(&caller, arch->sp, cfa - arch->cfa_bias);
	/* The call overwrote the register that it linked in. */
	if (!row->is_signal_frame)
		caller.known &= ~((uint64_t)1 << row->return_register);
	register_set(&caller, arch->pc, pc & walk->code_bits);
	*registers = caller;
	return EVALUATED;
}

/* Handlers and coroutines return to the start of a trampoline, which no call precedes. */
static void undo_step_back(struct walk *walk, struct step *step)
{
	uint64_t sp = step->sp;

	*step = unwinder_step_at(walk->unwinder, CPU_MODE_USER, step->address + 1, FRAME_EXACT);
	step->sp = sp;
}

/* Why a row could not be applied. A guess that leads down the stack is merely wrong. */
static enum stack_end end_of_failure(const struct walk *walk, const struct unwind_row *row,
				     bool is_guess, enum evaluation result, uint64_t missed)
{
	bool lacks_vector_length =
		walk->arch->has_vector_length &&
		!register_is_known(&walk->leaf_registers, REGISTER_VECTOR_LENGTH);

	if (result == EVALUATION_FAILED)
		return lacks_vector_length && row->cfa.kind == CFA_EXPRESSION
			       ? STACK_NO_USER_REGISTERS
			       : STACK_BAD_FRAME;
	return is_guess && missed < walk->stack.start ? STACK_BAD_FRAME
						      : walk_end_outside_copy(walk, missed);
}

/* Guesses forget the registers that they do not know of, but no call changes this one. */
static void recall_vector_length(const struct walk *walk, struct registers *registers)
{
	uint64_t length = walk_leaf_value(walk, REGISTER_VECTOR_LENGTH);

	if (walk->arch->has_vector_length && length &&
	    !register_is_known(registers, REGISTER_VECTOR_LENGTH))
		register_set(registers, REGISTER_VECTOR_LENGTH, length);
}

/* Appends the caller that a row gives, and moves the registers there. Else says why not. */
static bool step_by_row(struct walk *walk, const struct unwind_row *row, bool is_guess,
			struct registers *registers, enum stack_end *end)
{
	const struct arch *arch = walk->arch;
	struct step *step = vector_last(&walk->unwinder->out->all);
	struct registers caller = *registers;
	enum evaluation result;
	uint64_t pc, sp, missed = 0;

	recall_vector_length(walk, &caller);
	result = apply_row(walk, row, &caller, &missed);
	if (result != EVALUATED) {
		*end = end_of_failure(walk, row, is_guess, result, missed);
		return false;
	}
	*end = STACK_BAD_FRAME;
	pc = caller.values[arch->pc];
	sp = caller.values[arch->sp];
	/* A handler may run on a stack of its own, anywhere. */
	if ((sp < step->sp && !row->is_signal_frame) ||
	    (sp == step->sp && pc == registers->values[arch->pc]))
		return false;
	/* A zero ends a stack only where the ABI puts one. */
	if ((!pc && is_guess && !arch->frame_record.is_back_chain) ||
	    !walk_push_caller(walk, pc, sp, row->is_signal_frame ? FRAME_EXACT : FRAME_CALLER, end))
		return false;
	if (is_guess && !row->is_signal_frame && !walk_caller_follows_call(walk)) {
		walk->unwinder->out->all.count--;
		*end = STACK_BAD_FRAME;
		return false;
	}
	*registers = caller;
	*end = STACK_NOT_COPIED;
	return !row->is_signal_frame ||
	       sp - walk->stack.start <= walk->stack.bytes.size + LARGEST_SIGNAL_FRAME;
}

/* As step_by_row(), with another try where a table proves wrong. */
static bool step_by_any_row(struct walk *walk, const struct unwind_row *row, bool has_gap,
			    struct registers *registers, enum stack_end *end)
{
	const struct frame *frame = vector_last(&walk->unwinder->out->all)->frame;
	struct unwind_row other;
	enum stack_end first_end;

	if (step_by_row(walk, row, row->is_guess || has_gap, registers, end))
		return true;
	first_end = *end;
	if (*end == STACK_COPY_TOO_SMALL || *end == STACK_DEPTH_LIMIT ||
	    !row_source_second_opinion(walk->arch, frame, row, &other))
		return false;
	if (step_by_row(walk, &other, true, registers, end))
		return true;
	if (*end == STACK_BAD_FRAME)
		*end = first_end;
	return false;
}

/* On x86, clone() has no CFI where parent and child part. The child gets 0, and has no caller. */
static bool is_new_thread(const struct walk *walk, const struct frame *frame)
{
	const struct registers *leaf = &walk->leaf_registers;
	uint8_t result = walk->arch->code.system_call_register;

	return walk->arch->link == REGISTER_NONE &&
	       vector_last(&walk->unwinder->out->all)->sp == walk->stack.start &&
	       register_is_known(leaf, result) && !leaf->values[result] &&
	       frame_may_be_in_system_call(frame);
}

enum stack_end walk_general(struct walk *walk)
{
	const struct arch *arch = walk->arch;
	struct registers registers = walk->leaf_registers;
	enum stack_end end, first_gap = STACK_WHOLE; /* Why a fallback was first needed. */

	for (;;) {
		struct frame *frame = vector_last(&walk->unwinder->out->all)->frame;
		const struct unwind_row *row = unwinder_row(walk->unwinder, arch, frame);
		bool has_gap = first_gap != STACK_WHOLE;

		if (row && row->is_trampoline && frame->kind == FRAME_CALLER)
			undo_step_back(walk, vector_last(&walk->unwinder->out->all));
		if (row && row->registers[row->return_register].kind == PLACE_UNDEFINED)
			return row->has_switched_stacks ? STACK_NOT_COPIED : STACK_WHOLE;
		if (row && (register_is_known(&registers, arch->sp) ||
			    fallback_recover_sp(arch, row, &registers))) {
			if (step_by_any_row(walk, row, has_gap, &registers, &end))
				continue;
			/*
			 * Tools that add CFI to assembly take a new thread for its parent, and musl
			 * jumps to the caller of main, which so has no return address.
			 */
			if (end == STACK_BAD_FRAME && frame_is_entry(frame))
				return STACK_WHOLE;
			if (row->has_switched_stacks && end != STACK_DEPTH_LIMIT)
				return STACK_NOT_COPIED;
			if (end == STACK_NOT_COPIED && has_gap && !row->is_signal_frame)
				return first_gap;
			/* A back chain outlasts a frame pointer that was saved below the copy. */
			if (end != STACK_BAD_FRAME ||
			    !(row->is_guess || has_gap || arch->frame_record.is_back_chain))
				return end;
		}
		if (row && row->is_guess && is_new_thread(walk, frame))
			return STACK_WHOLE;
		if (!has_gap)
			first_gap = row && !row->is_guess ? STACK_BAD_FRAME
							  : walk_end_without_row(frame);
		if (!fallback_unwind(walk, &registers))
			return fallback_outruns_copy(walk, &registers) ? STACK_COPY_TOO_SMALL
								       : first_gap;
		if (!walk_push_caller(walk, registers.values[arch->pc], registers.values[arch->sp],
				      FRAME_CALLER, &end))
			return end;
	}
}
