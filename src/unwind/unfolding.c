#include "unwind/unfolding.h"

#include "image/dwarf/call_sites.h"
#include "image/folding.h"
#include "unwind/frame_name.h"

/* NULL if it is not known. */
static const char *name_of_callee(const struct frame *caller)
{
	const struct call_sites *sites;
	const struct call_site *site;
	struct frame_name name;
	uint64_t address;

	if ((caller->kind != FRAME_CALLER && caller->kind != FRAME_CHAIN_CALLER &&
	     caller->kind != FRAME_TAIL_CALL) ||
	    !binary_address(caller->binary, caller->offset - (caller->kind == FRAME_CHAIN_CALLER),
			    &address))
		return NULL;
	sites = binary_call_sites(caller->binary, address);
	site = sites ? (caller->kind == FRAME_TAIL_CALL ? call_sites_find_jump
							: call_sites_find)(sites, address + 1)
		     : NULL;
	if (!site)
		return NULL;
	/* The debug data of folded code is of one of its functions, and the others call others. */
	frame_name_find_mangled(caller, NAME_SYMBOL, &name);
	if (name.sharer ||
	    (caller->is_variant && !(name.symbol && sites->caller &&
				     names_are_of_one_function(sites->caller, name.symbol->name))))
		return NULL;
	return site->callee;
}

struct frame *unfold_frame(struct frame_table *table, struct frame *frame,
			   const struct frame *caller)
{
	const char *callee = name_of_callee(caller);
	const struct symbol *folded;
	struct frame_name name;
	size_t count;

	frame_name_find_mangled(frame, NAME_SYMBOL, &name);
	if (!callee || !name.sharer)
		return frame;
	folded = symtab_folded(binary_symbols(frame->binary), name.symbol, &count);
	for (size_t i = 0; i < count; i++) {
		if (names_are_of_one_function(folded[i].name, callee))
			return frame_table_variant(table, frame, (uint32_t)i + 1);
	}
	return frame;
}
