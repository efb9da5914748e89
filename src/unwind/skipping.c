#include "unwind/skipping.h"

#include "base/strings.h"

/* The frame that a word would return to, or NULL if it can be no return address. */
static struct frame *returned_to(struct walk *walk, uint64_t word)
{
	uint64_t address = (word & walk->code_bits) - 1;
	const struct mapping *mapping = unwinder_user_mapping(walk->unwinder, address);
	struct frame *frame;

	if (!mapping || !mapping->is_executable)
		return NULL;
	frame = unwinder_frame_in(walk->unwinder, mapping, address, FRAME_CALLER);
	return frame_check_call(frame) == CALL_ABSENT ? NULL : frame;
}

/* HotSpot's interpreter and stubs keep a record whatever its flags, and old words beside it. */
static bool always_has_record(const struct frame *frame)
{
	const struct symbol *function = frame->kind == FRAME_CALLER ? frame_function(frame) : NULL;

	return function && (string_equals(function->name, "Interpreter") ||
			    string_equals(function->name, "call_stub") ||
			    string_starts_with(function->name, "StubRoutines"));
}

/*
 * Generated frames have unused slots, where the return addresses of finished calls linger. So one
 * counts only where a call that is under way would have it.
 */
static bool seems_live(struct walk *walk, uint64_t slot, struct frame *found, uint64_t base,
		       uint64_t caller)
{
	const struct step *step = vector_last(&walk->unwinder->out->all);
	uint64_t word_size = (uint64_t)arch_word_size(walk->arch), before = 0;
	const struct frame *listed = returned_to(walk, caller);
	/* In a prologue or an epilogue, or in a function that only aligns the stack. */
	bool is_on_top = slot - step->sp <= word_size;
	/* The function has saved the register, without setting it. */
	bool is_saved_with_base =
		stack_read(&walk->stack, slot - word_size, &before) && before == base;
	/* The runtime has entered generated code from here, and the record is of its own frame. */
	bool is_way_in =
		frame_check_call(found) == CALL_ANYWHERE && listed && !listed->binary->is_generated;

	return (is_on_top || is_saved_with_base || is_way_in) && !always_has_record(step->frame);
}

/* Once a function has made a call, the link register points into the function itself. */
static bool links_to_other_function(struct walk *walk, const struct frame *frame, uint64_t link)
{
	const struct frame *linked = returned_to(walk, link);

	return linked && frame_function(linked) != frame_function(frame);
}

bool skipping_is_likely(struct walk *walk, uint64_t base, uint64_t link, uint64_t caller)
{
	const struct frame_record *record = &walk->arch->frame_record;
	const struct step *step = vector_last(&walk->unwinder->out->all);
	bool is_generated = step->frame->binary->is_generated;
	uint64_t end = record->is_back_chain ? 0 : base + (uint64_t)record->link_offset, word;

	if (link && link != caller &&
	    (!is_generated || links_to_other_function(walk, step->frame, link)))
		return true;
	for (uint64_t slot = step->sp; slot < end && stack_read(&walk->stack, slot, &word);
	     slot += (unsigned)arch_word_size(walk->arch)) {
		struct frame *found = returned_to(walk, word);

		if (found && (!is_generated || seems_live(walk, slot, found, base, caller)))
			return true;
	}
	return false;
}
