#include "unwind/chain_repair.h"

#include "unwind/frame_code.h"
#include "unwind/registers.h"

static void remove_step(struct steps *steps, size_t index)
{
	if (index >= steps->all.count)
		return;
	steps->all.count--;
	memmove(&steps->all.items[index], &steps->all.items[index + 1],
		(steps->all.count - index) * sizeof(struct step));
}

static void insert_step(struct unwinder *unwinder, size_t index, struct step step)
{
	struct steps *steps = unwinder->out;

	vector_push(&steps->all, step);
	memmove(&steps->all.items[index + 1], &steps->all.items[index],
		(steps->all.count - 1 - index) * sizeof(step));
	steps->all.items[index] = step;
	steps->all.count = MIN(steps->all.count, unwinder->depth_limit);
}

static bool is_false(const struct unwinder *unwinder, struct frame *frame, bool checks_calls)
{
	return frame->binary == unwinder->binaries->unknown ||
	       (checks_calls && frame->kind == FRAME_CHAIN_CALLER &&
		frame_check_call(frame) == CALL_ABSENT && !frame_may_return_anywhere(frame));
}

/*
 * ppc64's kernel records both the link register and the slot in the caller's frame. Once the leaf
 * has a frame, these are two candidates for one return address.
 */
static void drop_spare_candidate(struct unwinder *unwinder, const struct arch *arch,
				 struct user_chain chain)
{
	struct frame *leaf = unwinder->out->all.items[chain.leaf].frame;
	const struct unwind_row *row = unwinder_row(unwinder, arch, leaf);

	/* The vdso's CFI announces its frame too early. */
	if (!row || (row->cfa.base == arch->sp && !row->cfa.offset) ||
	    leaf->binary->identity.kind == BINARY_VDSO)
		return;
	if (row->registers[row->return_register].kind == PLACE_AT_CFA)
		remove_step(unwinder->out, chain.leaf + 1);
	else if (!chain.third_is_zero)
		remove_step(unwinder->out, chain.leaf + 2);
}

/* Whether the leaf's frame record is not, or no longer, the head of the chain. */
static bool lacks_record(const struct steps *steps, size_t leaf, struct short_rule rule,
			 struct step link)
{
	const struct step *next = steps->all.count > leaf + 1 ? &steps->all.items[leaf + 1] : NULL;

	if (rule.kind != RULE_SHORT)
		return false;
	/* Without a record of its own, a listed link is the same call site one level up. */
	if (rule.return_slot == SLOT_NOT_SAVED && rule.first_fp_slot == SLOT_NOT_SAVED)
		return true;
	return rule.return_slot == SLOT_NOT_SAVED && !(next && next->address == link.address);
}

static void add_linked_caller(struct unwinder *unwinder, const struct arch *arch, size_t leaf,
			      uint64_t link)
{
	struct step caller = unwinder_step_at(
		unwinder, CPU_MODE_USER, link & arch->code_address_mask & unwinder->unsigned_bits,
		FRAME_CHAIN_CALLER);
	struct short_rule rule =
		unwinder_rule(unwinder, arch, unwinder->out->all.items[leaf].frame);

	if (!is_false(unwinder, caller.frame, true) &&
	    lacks_record(unwinder->out, leaf, rule, caller))
		insert_step(unwinder, leaf + 1, caller);
}

/* Once the leaf has made a call, the link register points into the leaf itself. */
static void drop_stale_link(struct unwinder *unwinder, const struct arch *arch, size_t leaf)
{
	const struct step *steps = &unwinder->out->all.items[leaf];
	struct short_rule rule = unwinder_rule(unwinder, arch, steps[0].frame);
	const struct symbol *function = frame_function(steps[0].frame);

	if (rule.kind == RULE_SHORT && rule.return_slot != SLOT_NOT_SAVED && function &&
	    function == frame_function(steps[1].frame))
		remove_step(unwinder->out, leaf + 1);
}

static void mend_caller(struct unwinder *unwinder, const struct arch *arch, size_t leaf,
			uint64_t link)
{
	const struct steps *steps = unwinder->out;

	if (arch->chain_link != CHAIN_LINK_OMITTED && steps->all.count > leaf + 1 &&
	    steps->all.items[leaf + 1].address == link)
		drop_stale_link(unwinder, arch, leaf);
	else
		add_linked_caller(unwinder, arch, leaf, link);
}

void chain_repair(struct unwinder *unwinder, const struct record *record,
		  const struct sample *sample, struct user_chain chain)
{
	const struct arch *arch = unwinder_process_arch(unwinder, &sample->user_registers);
	struct steps *steps = unwinder->out;
	struct registers registers;
	bool has_link;

	if (!arch || arch->link == REGISTER_NONE ||
	    steps->all.items[chain.leaf].frame->binary == unwinder->binaries->unknown)
		return;
	registers.known = 0;
	if (sample->user_registers.abi != REGISTER_ABI_NONE)
		registers_from_sample(arch, &sample->user_registers, record->event->swap,
				      &registers);
	has_link = register_is_known(&registers, arch->link);
	if (arch->chain_link == CHAIN_LINK_BEFORE_SLOT &&
	    (record->mode == CPU_MODE_USER || has_link))
		drop_spare_candidate(unwinder, arch, chain);
	else if (has_link)
		mend_caller(unwinder, arch, chain.leaf, registers.values[arch->link]);
	for (size_t i = steps->all.count - 1; i > chain.leaf; i--) {
		if (is_false(unwinder, steps->all.items[i].frame, has_link))
			remove_step(steps, i);
	}
}
