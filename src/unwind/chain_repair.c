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

static bool is_false(const struct unwinder *unwinder, struct frame *frame)
{
	return frame->binary == unwinder->binaries->unknown ||
	       (frame->kind == FRAME_CHAIN_CALLER && frame_check_call(frame) == CALL_ABSENT);
}

/*
 * ppc64's kernel records both the link register and the slot in the caller's frame. Once the leaf
 * has a frame, these are two candidates for one return address.
 */
static void drop_spare_candidate(struct unwinder *unwinder, size_t leaf, struct short_rule rule)
{
	if (rule.base || rule.cfa_offset)
		remove_step(unwinder->out, leaf + (rule.return_slot == SLOT_NOT_SAVED ? 2 : 1));
}

static void add_linked_caller(struct unwinder *unwinder, size_t leaf, struct short_rule rule,
			      uint64_t link)
{
	const struct steps *steps = unwinder->out;
	struct step caller = unwinder_step_at(unwinder, CPU_MODE_USER, link, FRAME_CHAIN_CALLER);
	bool is_listed = steps->all.count > leaf + 1 && steps->all.items[leaf + 1].address == link;
	bool has_record = rule.first_fp_slot != SLOT_NOT_SAVED;

	/* Without a record of its own, a listed link is the same call site one level up. */
	if (rule.return_slot == SLOT_NOT_SAVED && !(is_listed && has_record) &&
	    !is_false(unwinder, caller.frame))
		insert_step(unwinder, leaf + 1, caller);
}

void chain_repair(struct unwinder *unwinder, const struct record *record,
		  const struct sample *sample, size_t first)
{
	struct steps *steps = unwinder->out;
	struct frame *leaf = steps->all.items[first].frame;
	const struct arch *arch = unwinder_process_arch(unwinder, &sample->user_registers);
	struct registers registers = { .known = 0 };
	struct short_rule rule = { .kind = RULE_ABSENT };

	if (!arch || arch->link == REGISTER_NONE || leaf->binary == unwinder->binaries->unknown)
		return;
	if (sample->user_registers.abi != REGISTER_ABI_NONE)
		registers_from_sample(arch, &sample->user_registers, record->event->swap,
				      &registers);
	if (arch->chain_has_link || register_is_known(&registers, arch->link))
		rule = unwinder_rule(unwinder, arch, leaf);
	if (rule.kind == RULE_SHORT && arch->chain_has_link)
		drop_spare_candidate(unwinder, first, rule);
	else if (rule.kind == RULE_SHORT)
		add_linked_caller(unwinder, first, rule,
				  registers.values[arch->link] & arch->code_address_mask);
	for (size_t i = steps->all.count - 1; i > first; i--) {
		if (is_false(unwinder, steps->all.items[i].frame))
			remove_step(steps, i);
	}
}
