#include "unwind/frame_code.h"

#include "unwind/rows/entry_code.h"
#include "unwind/signal_frame.h"

#define LONGEST_STUB 8 /* Instructions. */

bool frame_code(const struct frame *frame, struct code *code, struct code_site *site)
{
	const struct elf_file *image = binary_image(frame->binary);
	uint64_t address;

	if (!image || !binary_address(frame->binary, frame->offset, &address) ||
	    !code_in_elf(image, address, code))
		return false;
	*site = (struct code_site){
		.pc = address + (frame->kind == FRAME_CALLER),
		.follows_call = frame->kind != FRAME_EXACT,
		.entry_point = image->entry & code->arch->code_address_mask,
	};
	return true;
}

static bool guess_thumb(const struct code *code, const struct code_site *site)
{
	struct instruction call;
	bool fits_thumb = site->follows_call && code_call_before(code, site->pc, true, &call);
	bool fits_arm = site->follows_call && site->pc % 4 == 0 &&
			code_call_before(code, site->pc, false, &call);

	return fits_thumb != fits_arm ? fits_thumb : code_looks_like_thumb(code, site->pc);
}

void frame_locate_function(const struct frame *frame, const struct code *code,
			   struct code_site *site)
{
	const struct symbol *symbol =
		symtab_find(binary_symbols(frame->binary), site->pc - site->follows_call);

	/* A stub may start with Thumb code and go on in ARM; a label may be anywhere. */
	if (!symbol || symbol->is_unsized || symbol_is_stub(symbol)) {
		site->is_thumb = code->arch->code.has_thumb && guess_thumb(code, site);
		return;
	}
	site->is_thumb = symbol->is_thumb;
	site->function_end = symbol->end;
	/* A part that the compiler split off starts inside its function's frame. */
	if (!symbol_is_cold_part(symbol))
		site->function_start = symbol->start;
}

const struct symbol *frame_function(const struct frame *frame)
{
	uint64_t address;

	return binary_address(frame->binary, frame->offset - (frame->kind == FRAME_CHAIN_CALLER),
			      &address)
		       ? symtab_find(binary_symbols(frame->binary), address)
		       : NULL;
}

bool frame_calls(const struct frame *caller, const struct frame *callee)
{
	const struct symbol *function = frame_function(callee);
	struct instruction call;
	struct code_site site;
	struct code code;

	return function && caller->binary == callee->binary && frame_code(caller, &code, &site) &&
	       code_call_before(&code, site.pc & code.arch->code_address_mask, function->is_thumb,
				&call) &&
	       call.flow == FLOW_CALL && call.destination == function->start;
}

bool frame_is_entry(const struct frame *caller)
{
	struct code_site site;
	struct code code;

	if (caller->kind == FRAME_EXACT || !frame_code(caller, &code, &site))
		return false;
	frame_locate_function(caller, &code, &site);
	return entry_code_ends_thread(&code, &site) ||
	       entry_code_runs_main(&code, &site, binary_symbols(caller->binary)) ||
	       entry_code_ends_fiber(&code, &site, binary_symbols(caller->binary));
}

bool frame_may_be_in_system_call(const struct frame *leaf)
{
	struct instruction in;
	struct code_site site;
	struct code code;

	if (!frame_code(leaf, &code, &site))
		return true;
	for (unsigned size = sizeof(uint16_t); size <= sizeof(uint32_t); size *= 2) {
		bool is_thumb = code.arch->code.has_thumb && size == sizeof(uint16_t);

		code_decode(&code, site.pc - size, (struct decoder_mode){ .is_thumb = is_thumb },
			    &in);
		if (in.size == size && in.flow == FLOW_SYSTEM_CALL)
			return true;
	}
	return false;
}

/* Whether the code at an address soon jumps on, as stubs do. Those are never Thumb. */
static bool passes_call_on(const struct code *code, uint64_t address)
{
	struct instruction in = { .address = address };

	for (unsigned i = 0; i < LONGEST_STUB && in.flow <= FLOW_PADDING; i++)
		code_decode(code, in.address + in.size, in.mode, &in);
	return in.flow >= FLOW_JUMP && in.flow <= FLOW_SWITCH && !in.may_fall_through;
}

static enum call_check examine_call(const struct frame *caller)
{
	struct instruction call;
	struct unwind_row row;
	struct code_site site;
	struct code code;
	bool has_thumb;

	if (caller->binary->is_generated || !binary_image(caller->binary))
		return CALL_UNSEEN;
	if (!frame_code(caller, &code, &site))
		return CALL_ABSENT;
	has_thumb = code.arch->code.has_thumb;
	site.pc &= code.arch->code_address_mask;
	if (!code_call_before(&code, site.pc, has_thumb, &call) &&
	    !(has_thumb && code_call_before(&code, site.pc, false, &call)))
		return signal_frame_row(&code, site.pc, true, &row) || frame_is_entry(caller)
			       ? CALL_ANYWHERE
			       : CALL_ABSENT;
	if (call.flow == FLOW_INDIRECT_CALL ||
	    passes_call_on(&code, call.destination & -(uint64_t)(has_thumb ? 4 : 1)))
		return CALL_ANYWHERE;
	return CALL_WITHIN_BINARY;
}

bool frame_may_return_anywhere(const struct frame *caller)
{
	return binary_is_go(caller->binary);
}

bool frame_is_false_entry(const struct frame *entry)
{
	if (entry->binary->packed)
		return packed_name_find(entry->binary->packed, entry->offset, entry->kind,
					frame_variant_number(entry))
			->is_false_entry;
	return entry->kind == FRAME_CHAIN_CALLER && examine_call(entry) == CALL_ABSENT &&
	       !frame_may_return_anywhere(entry);
}

/* Threads that race here store the same answer. */
enum call_check frame_examine_call(struct frame *caller)
{
	enum call_check check = examine_call(caller);

	atomic_store_explicit(&caller->call_check, check, memory_order_relaxed);
	return check;
}
