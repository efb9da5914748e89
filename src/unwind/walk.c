#include "unwind/walk.h"

#define RED_ZONE 512 /* Bytes below the stack pointer that some ABI lets a function use. */

enum stack_end walk_end_without_row(struct frame *frame)
{
	switch (binary_status(frame->binary)) {
	case BINARY_MISMATCHED:
		return STACK_WRONG_BUILD_ID;
	case BINARY_MISSING:
	case BINARY_DAMAGED:
		return frame->binary->is_generated ? STACK_NO_UNWIND_INFO : STACK_BINARY_MISSING;
	default:
		return STACK_NO_UNWIND_INFO;
	}
}

/* The kernel stops copying at the stack's top, and at a page that was never touched. */
static enum stack_end end_past_copy(const struct walk *walk)
{
	uint64_t end = walk->stack.start + walk->stack.bytes.size;
	const struct mapping *stack;

	if (walk->stack.is_full)
		return STACK_COPY_TOO_SMALL;
	stack = space_find(walk->unwinder->view.user, end - 1);
	return stack && stack->end == end ? STACK_BAD_FRAME : STACK_NOT_COPIED;
}

enum stack_end walk_end_outside_copy(const struct walk *walk, uint64_t address)
{
	const struct space *space = walk->unwinder->view.user;
	uint64_t sp = vector_last(&walk->unwinder->out->all)->sp;
	const struct mapping *there;

	if (address >= walk->stack.start && address - MIN(sp, address) < LARGEST_STACK_COPY)
		return end_past_copy(walk);
	if (walk->stack.start - address <= RED_ZONE)
		return STACK_NOT_COPIED;
	/* No copy would reach that far. It is another stack or a huge frame, if it is data. */
	there = space_find(space, address);
	if (there ? !there->is_executable : address > sp && !space_find(space, sp))
		return STACK_NOT_COPIED;
	return STACK_BAD_FRAME;
}

static bool end_early(struct unwind_job *job, enum stack_end end)
{
	job->end = end;
	return false;
}

bool walk_start(struct walk *walk, struct unwind_job *job)
{
	struct unwinder *unwinder = job->unwinder;
	const struct record *record = job->record;
	const struct sample *sample = job->sample;
	const struct arch *arch = unwinder_process_arch(unwinder, &sample->user_registers);
	struct step leaf;

	if (!arch)
		return end_early(job, STACK_NO_UNWIND_INFO);
	walk->unwinder = unwinder;
	walk->arch = arch;
	walk->code_bits = arch->code_address_mask & unwinder->unsigned_bits;
	walk->skipping = NULL;
	registers_from_sample(arch, &sample->user_registers, record->event->swap,
			      &walk->leaf_registers);
	if (!register_is_known(&walk->leaf_registers, arch->pc))
		return end_early(job, STACK_NO_USER_REGISTERS);
	walk->stack =
		(struct stack_copy){ sample->stack, walk_leaf_value(walk, arch->sp), arch->is_64,
				     record->event->swap, sample->stack_is_full };
	leaf = unwinder_step_at(unwinder, CPU_MODE_USER,
				walk_leaf_value(walk, arch->pc) & arch->code_address_mask,
				FRAME_EXACT);
	leaf.sp = walk->stack.start;
	if (!unwinder_push(unwinder, leaf))
		return end_early(job, STACK_DEPTH_LIMIT);
	if (!walk->stack.start)
		return end_early(job, STACK_NO_USER_REGISTERS);
	/* In execve and exit the stack is gone. In a page fault, its new page is not there yet. */
	if (record->mode == CPU_MODE_KERNEL && !sample->stack.size)
		return end_early(job, frame_may_be_in_system_call(leaf.frame)
					      ? STACK_NO_USER_REGISTERS
					      : STACK_NOT_COPIED);
	return leaf.frame->binary != unwinder->binaries->unknown || end_early(job, STACK_BAD_FRAME);
}
