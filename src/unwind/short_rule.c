#include "unwind/short_rule.h"

#define LARGEST_CFA_OFFSET ((1 << 18) - 1)

static int slot_of(const struct unwind_row *row, uint8_t number)
{
	const struct place *place;
	int64_t slot;

	if (number == REGISTER_NONE || row->registers[number].kind == PLACE_SAME)
		return SLOT_NOT_SAVED;
	place = &row->registers[number];
	slot = place->offset / SLOT_UNIT;
	if (place->kind != PLACE_AT_CFA || place->offset % SLOT_UNIT || slot == SLOT_NOT_SAVED ||
	    slot <= SLOT_LOST || slot >= -SLOT_LOST)
		return SLOT_LOST;
	return (int)slot;
}

static int base_of(const struct arch *arch, const struct cfa_rule *cfa)
{
	if (cfa->kind != CFA_REGISTER || cfa->offset < -LARGEST_CFA_OFFSET ||
	    cfa->offset > LARGEST_CFA_OFFSET)
		return -1;
	if (cfa->base == arch->sp)
		return 0;
	if (cfa->base == arch->frame_pointers[0])
		return 1;
	return cfa->base == arch->frame_pointers[1] ? 2 : -1;
}

struct short_rule short_rule_from_row(const struct arch *arch, const struct unwind_row *row)
{
	int base = base_of(arch, &row->cfa), return_slot = slot_of(row, row->return_register);
	/* Where the CFA has a bias, the stack pointer is saved too, but only to the same effect. */
	bool sp_follows_cfa = row->registers[arch->sp].kind == PLACE_SAME || arch->cfa_bias;

	if (row->is_signal_frame || row->is_trampoline || row->has_switched_stacks)
		return (struct short_rule){ .kind = RULE_GENERAL };
	if (row->registers[row->return_register].kind == PLACE_UNDEFINED)
		return (struct short_rule){ .kind = RULE_OUTERMOST };
	if (base < 0 || !sp_follows_cfa || return_slot == SLOT_LOST ||
	    (return_slot == SLOT_NOT_SAVED && row->return_register != arch->link))
		return (struct short_rule){ .kind = RULE_GENERAL };
	return (struct short_rule){
		.cfa_offset = row->cfa.offset,
		.return_slot = return_slot,
		.first_fp_slot = slot_of(row, arch->frame_pointers[0]),
		.second_fp_slot = slot_of(row, arch->frame_pointers[1]),
		.base = (unsigned)base,
		.kind = RULE_SHORT,
		.is_guess = row->is_guess,
	};
}
