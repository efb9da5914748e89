#include "unwind/walk.h"

/* What short rules track. An unknown value is 0. */
struct short_state {
	uint64_t bases[3]; /* The stack pointer, then the frame pointers. */
	uint64_t link;
};

enum stack_end walk_end_without_row(struct frame *frame)
{
	switch (binary_status(frame->binary)) {
	case BINARY_MISMATCHED:
		return STACK_WRONG_BUILD_ID;
	case BINARY_MISSING:
	case BINARY_DAMAGED:
		return frame->binary->identity.kind == BINARY_JIT ? STACK_NO_UNWIND_INFO
								  : STACK_BINARY_MISSING;
	default:
		return STACK_NO_UNWIND_INFO;
	}
}

/* The kernel stops copying at the stack's top, and at a page that was never touched. */
enum stack_end walk_end_past_copy(const struct walk *walk)
{
	uint64_t end = walk->stack.start + walk->stack.bytes.size;
	const struct mapping *stack;

	if (walk->stack.is_full)
		return STACK_COPY_TOO_SMALL;
	stack = space_find(walk->unwinder->view.user, end - 1);
	return stack && stack->end == end ? STACK_BAD_FRAME : STACK_NOT_COPIED;
}

static uint64_t leaf_value(const struct walk *walk, uint8_t number)
{
	const struct registers *registers = &walk->leaf_registers;

	return register_is_known(registers, number) ? registers->values[number] : 0;
}

static inline void restore_slot(const struct walk *walk, uint64_t cfa, int64_t slot,
				uint64_t *value)
{
	uint64_t address = cfa + (uint64_t)(slot * SLOT_UNIT);

	if (slot == SLOT_LOST)
		*value = 0;
	/* Below the copy, an epilogue has popped the slot into the register already. */
	else if (slot != SLOT_NOT_SAVED && address >= walk->stack.start)
		stack_read(&walk->stack, address, value);
}

/* False if it takes the general walk to go on. */
static bool walk_short(struct walk *walk, enum stack_end *end)
{
	const struct arch *arch = walk->arch;
	struct short_state state = {
		{ walk->stack.start, leaf_value(walk, arch->frame_pointers[0]),
		  leaf_value(walk, arch->frame_pointers[1]) },
		leaf_value(walk, arch->link),
	};

	for (bool is_leaf = true;; is_leaf = false) {
		struct frame *frame = vector_last(&walk->unwinder->out->all)->frame;
		struct short_rule rule = unwinder_rule(walk->unwinder, arch, frame);
		uint64_t cfa, sp, pc = state.link;

		if (rule.kind != RULE_SHORT) {
			*end = STACK_WHOLE;
			return rule.kind == RULE_OUTERMOST;
		}
		cfa = state.bases[rule.base] + (uint64_t)rule.cfa_offset;
		sp = cfa - arch->cfa_bias;
		if (!state.bases[rule.base] || sp < state.bases[0] + !is_leaf)
			return false;
		if (rule.return_slot == SLOT_NOT_SAVED) {
			if (!pc)
				return false;
		} else if (!stack_read(&walk->stack, cfa + (uint64_t)(rule.return_slot * SLOT_UNIT),
				       &pc)) {
			*end = walk_end_past_copy(walk);
			return !is_leaf;
		}
		restore_slot(walk, cfa, rule.first_fp_slot, &state.bases[1]);
		restore_slot(walk, cfa, rule.second_fp_slot, &state.bases[2]);
		state.bases[0] = sp;
		state.link = 0;
		if (!walk_push_caller(walk, pc & arch->code_address_mask, sp, FRAME_CALLER, end))
			return *end == STACK_DEPTH_LIMIT ||
			       (*end == STACK_WHOLE && !rule.is_guess && !is_leaf);
		if (rule.is_guess && !walk_caller_follows_call(walk))
			return false;
	}
}

static enum stack_end walk_from_leaf(struct walk *walk)
{
	struct steps *out = walk->unwinder->out;
	size_t with_leaf = out->all.count;
	enum stack_end end;

	if (walk_short(walk, &end))
		return end;
	out->all.count = with_leaf;
	walk->unwinder->counts.general_walks++;
	return walk_general(walk);
}

enum stack_end walk_user_stack(struct unwinder *unwinder, const struct record *record,
			       const struct sample *sample)
{
	const struct arch *arch = unwinder_process_arch(unwinder, &sample->user_registers);
	struct walk walk;
	struct step leaf;

	if (!arch)
		return STACK_NO_UNWIND_INFO;
	walk.unwinder = unwinder;
	walk.arch = arch;
	registers_from_sample(arch, &sample->user_registers, record->event->swap,
			      &walk.leaf_registers);
	if (!register_is_known(&walk.leaf_registers, arch->pc))
		return STACK_NO_USER_REGISTERS;
	walk.stack = (struct stack_copy){ sample->stack, leaf_value(&walk, arch->sp), arch->is_64,
					  record->event->swap, sample->stack_is_full };
	leaf = unwinder_step_at(unwinder, CPU_MODE_USER,
				leaf_value(&walk, arch->pc) & arch->code_address_mask, FRAME_EXACT);
	leaf.sp = walk.stack.start;
	if (!unwinder_push(unwinder, leaf))
		return STACK_DEPTH_LIMIT;
	if (!walk.stack.start)
		return STACK_NO_USER_REGISTERS;
	/* Inside execve and exit the stack is gone. In a page fault, its new page is not there yet.
	 */
	if (record->mode == CPU_MODE_KERNEL && !sample->stack.size)
		return frame_may_be_in_system_call(leaf.frame) ? STACK_NO_USER_REGISTERS
							       : STACK_NOT_COPIED;
	if (leaf.frame->binary == unwinder->binaries->unknown)
		return STACK_BAD_FRAME;
	return walk_from_leaf(&walk);
}
