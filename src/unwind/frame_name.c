#include "unwind/frame_name.h"

#include "image/folding.h"
#include "locate/binary_data.h"
#include "locate/binary_set.h"

/* From the frame's offset back into its instruction. */
static uint64_t distance_to_instruction(const struct frame *frame)
{
	const struct arch *arch = frame->binary->set->arch;
	uint64_t from_return = arch ? arch->call_distance : 1;

	if (frame->kind == FRAME_EXACT || frame->kind == FRAME_DATA ||
	    frame->kind == FRAME_TAIL_CALLER)
		return 0;
	return frame->kind == FRAME_CHAIN_CALLER ? from_return : from_return - 1;
}

/* Signal trampolines and entry code are "returned to" at their start, with no call before. */
static bool is_returned_into(const struct symbol *symbol, uint64_t address)
{
	return symbol && symbol->start == address &&
	       (symbol->is_unsized || strstr(symbol->name, "sigreturn") ||
		strstr(symbol->name, "sigtramp") || string_starts_with(symbol->name, "__restore"));
}

/* Returns the distance from name->address to the frame's own. */
static uint64_t find_symbol(const struct frame *frame, uint64_t distance, struct frame_name *name)
{
	const struct symtab *symbols = binary_symbols(frame->binary);
	uint64_t own_address = name->address + distance;

	if (frame->kind == FRAME_DATA)
		name->symbol = binary_find_data(frame->binary, name->address);
	if (!name->symbol)
		name->symbol = symtab_find(symbols, name->address);
	if (frame->kind == FRAME_CHAIN_CALLER && !binary_is_kernel(frame->binary) &&
	    (!name->symbol || name->symbol->end <= own_address)) {
		const struct symbol *next = symtab_find(symbols, own_address);

		if (next && (!name->symbol || is_returned_into(next, own_address))) {
			name->symbol = next;
			name->address = own_address;
			return 0;
		}
	}
	/* A chain that has gone astray holds pointers to data. */
	if (!name->symbol && frame->kind == FRAME_CHAIN_CALLER)
		name->symbol = binary_find_variable(frame->binary, own_address);
	return distance;
}

static void choose_among_folded(const struct frame *frame, struct frame_name *name)
{
	size_t count, number = frame_variant_number(frame);
	const struct symbol *folded =
		symtab_folded(binary_symbols(frame->binary), name->symbol, &count);
	struct source_chain *chain = &name->chain;
	const char *described = chain->count ? chain->frames[chain->count - 1].function : NULL;

	if (!number && count > 1) {
		name->sharer = folded[1].name;
		name->sharer_count = (uint32_t)count - 1;
	}
	if (number > 1 && number <= count)
		name->symbol = &folded[number - 1];
	/* The debug data has the lines of only one of the functions. */
	if (number && !(described && names_are_of_one_function(described, name->symbol->name)))
		chain->count = 0;
}

static void find_in_binary(const struct frame *frame, enum name_detail detail,
			   struct frame_name *out)
{
	struct binary *binary = frame->binary;
	uint64_t distance = distance_to_instruction(frame);
	const struct symbol *label;

	out->has_address = (frame->kind == FRAME_DATA ? binary_data_address : binary_address)(
		binary, frame->offset - distance, &out->address);
	if (!out->has_address)
		return;
	distance = find_symbol(frame, distance, out);
	if (detail != NAME_SYMBOL && frame->kind != FRAME_DATA && frame->kind != FRAME_TAIL_CALLER)
		binary_describe(binary, out->address,
				(detail & NAME_LINE ? CHAIN_LINES : 0) |
					(detail & NAME_DECLARATIONS ? CHAIN_DECLARATIONS : 0),
				&out->chain);
	if (!out->symbol && frame->kind != FRAME_DATA &&
	    !(out->chain.count && out->chain.frames[out->chain.count - 1].function))
		out->symbol = binary_found_function(binary, out->address);
	if (!out->symbol)
		return;
	if (out->symbol->is_folded)
		choose_among_folded(frame, out);
	out->symbol_offset = out->address + distance - out->symbol->start;
	label = frame->kind == FRAME_EXACT ? symtab_find_label(binary_symbols(binary), out->address)
					   : NULL;
	out->label = label ? label->name : NULL;
}

static void find_in_pack(const struct frame *frame, enum name_detail detail, struct frame_name *out)
{
	struct binary *binary = frame->binary;
	const struct packed_name *name = packed_name_find(binary->packed, frame->offset,
							  frame->kind, frame_variant_number(frame));

	out->has_address = name->has_address;
	out->address = name->address;
	if (name->symbol && (!name->symbol->is_found || binary->set->options.finds_functions)) {
		out->symbol = name->symbol;
		out->symbol_offset = name->symbol_offset;
	}
	out->label = name->label;
	out->sharer = name->sharer;
	out->sharer_count = name->sharer_count;
	if (detail == NAME_SYMBOL ||
	    (binary->packed->has_lines_on_request && !binary->set->options.wants_kernel_lines))
		return;
	out->chain.count = name->chain_length;
	memcpy(out->chain.frames, name->chain, name->chain_length * sizeof(*name->chain));
	if (name->symbol && !out->symbol)
		out->chain.frames[out->chain.count - 1].function = NULL;
	for (size_t i = 0; i < out->chain.count && !binary->set->options.shows_inline_scopes; i++)
		out->chain.frames[i].scope = NULL;
}

static void reduce_chain(struct source_chain *chain, enum name_detail detail)
{
	const char *real = chain->frames[chain->count - 1].function;

	if (detail & NAME_FUNCTIONS)
		return;
	if (detail == NAME_SYMBOL)
		chain->frames[0] = (struct source_frame){ 0 };
	chain->frames[0].function = real;
	chain->frames[0].declaration = 0;
	chain->frames[0].scope = NULL;
	chain->count = 1;
}

void frame_name_find_mangled(const struct frame *frame, enum name_detail detail,
			     struct frame_name *out)
{
	struct source_chain *chain = &out->chain;

	out->address = out->symbol_offset = 0;
	out->symbol = NULL;
	out->label = out->sharer = NULL;
	out->sharer_count = 0;
	chain->count = 0;
	if (frame->is_label) {
		out->has_address = false;
		chain->frames[chain->count++] =
			(struct source_frame){ .function =
						       ((const struct label_frame *)frame)->text };
		return;
	}
	(frame->binary->packed ? find_in_pack : find_in_binary)(frame, detail, out);
	if (chain->count)
		reduce_chain(chain, detail);
	if (!chain->count)
		chain->frames[chain->count++] = (struct source_frame){ 0 };
	if (out->symbol)
		chain->frames[chain->count - 1].function = out->symbol->name;
}

/* If the real function goes, the outermost one that was inlined into it takes its place. */
static void drop_functions(const struct patterns *dropped, struct frame_name *name)
{
	struct source_chain *chain = &name->chain;
	bool drops_real = patterns_match(dropped, chain->frames[chain->count - 1].function);
	size_t kept = 0;

	for (size_t i = 0; i < chain->count; i++) {
		if (!patterns_match(dropped, chain->frames[i].function))
			chain->frames[kept++] = chain->frames[i];
	}
	if (!kept)
		return;
	chain->count = kept;
	if (drops_real) {
		name->symbol = NULL;
		name->label = NULL;
		name->symbol_offset = 0;
	}
}

void frame_name_find(const struct frame *frame, enum name_detail detail, struct frame_name *out)
{
	const struct patterns *dropped = frame->binary->set->dropped_functions;
	struct source_chain *chain = &out->chain;

	frame_name_find_mangled(frame, dropped ? detail | NAME_FUNCTIONS : detail, out);
	for (size_t i = 0; i < chain->count; i++) {
		if (chain->frames[i].function)
			chain->frames[i].function =
				binary_display_name(frame->binary, chain->frames[i].function);
	}
	if (dropped) {
		drop_functions(dropped, out);
		reduce_chain(chain, detail);
	}
}
