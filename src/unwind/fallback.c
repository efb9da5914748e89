#include "unwind/fallback.h"

#include "unwind/frame_code.h"
#include "unwind/skipping.h"

#define LARGEST_GENERATED_FRAME (64 << 10)

struct caller {
	uint64_t pc, sp, link; /* link is for the frame record's base; sp is 0 if unknown. */
};

/* Where its code is known, a generated leaf without a record would have had a row. */
static bool surely_has_record(const struct frame *frame)
{
	struct binary *binary = frame->binary;

	return binary->is_generated &&
	       (frame->kind == FRAME_CALLER || binary->identity.is_jitdump || binary_image(binary));
}

/* Code without frame pointers leaves an ancestor's in the register, which would skip callers. */
static bool can_be_caller(struct walk *walk, uint64_t pc, bool must_be_elsewhere)
{
	const struct frame *callee = vector_last(&walk->unwinder->out->all)->frame;
	const struct mapping *mapping = unwinder_user_mapping(walk->unwinder, pc - 1);
	struct frame *frame;

	if (!mapping || !mapping->is_executable || pc % walk->arch->code.alignment)
		return false;
	frame = unwinder_frame_in(walk->unwinder, mapping, pc - 1, FRAME_CALLER);
	if (frame->binary == callee->binary && must_be_elsewhere)
		return false;
	switch (frame_check_call(frame)) {
	case CALL_ANYWHERE:
		return true;
	case CALL_WITHIN_BINARY: /* A runtime may enter its generated code by a tail call. */
		return frame->binary == callee->binary || surely_has_record(callee);
	case CALL_UNSEEN: /* Compilers at run time keep frame pointers, for their own use. */
		return !must_be_elsewhere && frame->binary->is_generated;
	default:
		return false;
	}
}

/* On ARM and aarch64 a record may lie anywhere in its frame. */
static bool record_gives_sp(const struct arch *arch)
{
	return arch->link == REGISTER_NONE || arch->frame_record.link_offset < 0;
}

static bool read_record(struct walk *walk, const struct registers *registers, struct caller *out)
{
	const struct frame_record *record = &walk->arch->frame_record;
	uint64_t lowest = vector_last(&walk->unwinder->out->all)->sp, base, address;

	if (!register_is_known(registers, record->base))
		return false;
	base = registers->values[record->base];
	address = base + (uint64_t)record->link_offset;
	if (address < lowest || address % (unsigned)arch_word_size(walk->arch) ||
	    !stack_read(&walk->stack, address, &out->link))
		return false;
	if (record->is_back_chain) {
		if (out->link <= base)
			return false;
		base = out->link;
	}
	out->sp = base + (uint64_t)record->cfa_offset;
	if (!stack_read(&walk->stack, base + (uint64_t)record->return_offset, &out->pc))
		return false;
	out->pc &= walk->code_bits;
	return true;
}

bool fallback_unwind(struct walk *walk, struct registers *registers)
{
	const struct arch *arch = walk->arch;
	const struct frame *frame = vector_last(&walk->unwinder->out->all)->frame;
	const struct frame_record *record = &arch->frame_record;
	uint64_t link = register_is_known(registers, arch->link)
				? registers->values[arch->link] & walk->code_bits
				: 0;
	struct caller caller = { 0 };
	bool has_record = read_record(walk, registers, &caller);

	/* This may be a signal trampoline, whose record leads past the interrupted function. */
	if (frame->kind == FRAME_CALLER && frame->binary->identity.kind == BINARY_VDSO)
		return false;
	/* A stale link points into the function itself, but ARM returns by popping pc. */
	if (link && !arch->code.has_thumb && !(has_record && caller.pc == link) &&
	    can_be_caller(walk, link, true)) {
		registers->known &= record->base == REGISTER_NONE || record->is_back_chain
					    ? 0
					    : UINT64_C(1) << record->base;
		register_set(registers, arch->pc, link);
		return true;
	}
	if (!has_record || !can_be_caller(walk, caller.pc, false))
		return false;
	/* Most generated code does have a record, so there the walk goes on, under suspicion. */
	if (!(frame->binary->is_generated && walk->skipping) &&
	    skipping_is_likely(walk, registers->values[record->base], link, caller.pc)) {
		if (!frame->binary->is_generated)
			return false;
		walk->skipping = frame->binary;
	}
	registers->known = 0;
	registers->values[arch->sp] = caller.sp;
	if (record->is_back_chain || record_gives_sp(arch))
		register_set(registers, arch->sp, caller.sp);
	register_set(registers, record->base, caller.link);
	register_set(registers, arch->pc, caller.pc);
	return true;
}

bool fallback_outruns_copy(const struct walk *walk, const struct registers *registers)
{
	const struct frame *frame = vector_last(&walk->unwinder->out->all)->frame;
	uint8_t base = walk->arch->frame_record.base;
	uint64_t last_record = walk->stack.start + walk->stack.bytes.size -
			       2 * (uint64_t)arch_word_size(walk->arch);

	return frame->binary->is_generated && walk->stack.is_full &&
	       register_is_known(registers, base) &&
	       registers->values[base] - last_record - 1 < LARGEST_GENERATED_FRAME;
}

bool fallback_recover_sp(const struct arch *arch, const struct unwind_row *row,
			 struct registers *registers)
{
	const struct frame_record *record = &arch->frame_record;
	const struct place *link, *return_address = &row->registers[row->return_register];
	uint64_t sp;

	if (!register_is_known(registers, record->base) || row->cfa.kind != CFA_REGISTER)
		return false;
	if (row->cfa.base == record->base)
		return true;
	link = &row->registers[record->base];
	if (row->cfa.base != arch->sp || link->kind != PLACE_AT_CFA ||
	    return_address->kind != PLACE_AT_CFA ||
	    return_address->offset - link->offset != record->return_offset - record->link_offset)
		return false;
	sp = registers->values[record->base] +
	     (uint64_t)(record->link_offset - link->offset - row->cfa.offset);
	if (sp < registers->values[arch->sp])
		return false;
	register_set(registers, arch->sp, sp);
	return true;
}
