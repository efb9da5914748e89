#include "unwind/tail_calls/exits.h"

#include "image/code/blocks.h"
#include "image/dwarf/call_sites.h"
#include "unwind/frame_code.h"
#include "unwind/frame_name.h"

/* ppc64 has a second entry this far into a function, and ARM one into a stub. */
#define FURTHEST_ENTRY 8

/* The function that is entered at this address, or NULL. */
static const struct symbol *entered_at(struct binary *binary, const struct code *code,
				       uint64_t address)
{
	const struct symbol *symbol = symtab_find(binary_symbols(binary), address);
	uint64_t furthest = code->arch->code.alignment > 1 ? FURTHEST_ENTRY : 0;

	return symbol && address - symbol->start <= furthest && !symbol_is_cold_part(symbol)
		       ? symbol
		       : NULL;
}

static struct destination lead_to(const struct symbol *symbol)
{
	return symbol && symbol_is_stub(symbol)
		       ? (struct destination){ .name = symbol->name, .stub = symbol }
		       : (struct destination){ .function = symbol };
}

/* What a linker puts between a jump and a function that is out of its reach. */
static bool is_veneer(const struct symbol *symbol)
{
	return string_ends_with(symbol->name, "_veneer") || strstr(symbol->name, "Thunk_") ||
	       strstr(symbol->name, "long_branch") || strstr(symbol->name, "plt_branch") ||
	       string_ends_with(symbol->name, "_from_thumb") ||
	       string_ends_with(symbol->name, "_from_arm");
}

static bool is_settled(const struct symbol *entered)
{
	return entered && !is_veneer(entered);
}

/* Calls through a table of addresses, as on MIPS, have only the name that the debug data gives. */
static struct destination lead_to_named(const struct symbol *entered, const struct call_site *site)
{
	if (is_settled(entered))
		return lead_to(entered);
	return (struct destination){ .name = site ? site->callee : NULL, .stub = entered };
}

struct code_function function_of_frame(const struct frame *frame)
{
	struct frame_name name;

	if (frame->is_label || (frame->binary->identity.kind != BINARY_FILE &&
				frame->binary->identity.kind != BINARY_VDSO))
		return (struct code_function){ 0 };
	frame_name_find_mangled(frame, NAME_SYMBOL, &name);
	/* The loader binds a stub before the function that was called has run. */
	if (!name.symbol || name.symbol->is_found ||
	    string_starts_with(name.symbol->name, "_dl_runtime_"))
		return (struct code_function){ 0 };
	return (struct code_function){ frame->binary, name.symbol };
}

bool destination_of_call(const struct frame *caller, struct destination *out)
{
	const struct symbol *entered = NULL;
	const struct call_sites *sites = NULL;
	struct instruction call;
	struct code_site site;
	struct code code;

	if ((caller->kind != FRAME_CALLER && caller->kind != FRAME_CHAIN_CALLER) ||
	    caller->binary->identity.kind != BINARY_FILE || !frame_code(caller, &code, &site))
		return false;
	site.pc &= code.arch->code_address_mask;
	if (code.arch->code.has_thumb)
		frame_locate_function(caller, &code, &site);
	if (!code_call_before(&code, site.pc, site.is_thumb, &call))
		return false;
	if (call.flow == FLOW_CALL)
		entered = entered_at(caller->binary, &code, code_call_destination(&code, &call));
	if (!is_settled(entered))
		sites = binary_call_sites(caller->binary, site.pc - 1);
	*out = lead_to_named(entered, sites ? call_sites_find(sites, site.pc) : NULL);
	return out->function || out->name;
}

static struct function_exit read_exit(struct code_function function, const struct code *code,
				      const struct call_site *site)
{
	struct decoder_mode mode = { .is_thumb = function.symbol->is_thumb };
	const struct symbol *entered = NULL;
	uint64_t end = site->address;
	struct instruction jump;

	if (site->is_at_instruction) {
		code_decode(code, end, mode, &jump);
		end += MAX(jump.size, 1);
	}
	for (unsigned size = code->arch->code.alignment; size <= LONGEST_JUMP && !entered;
	     size += code->arch->code.alignment) {
		code_decode(code, end - size, mode, &jump);
		if (jump.size == size && jump.flow == FLOW_JUMP &&
		    (!site->is_at_instruction || jump.address == site->address))
			entered = entered_at(function.binary, code, jump.destination);
	}
	return (struct function_exit){ end, lead_to_named(entered, site) };
}

static bool is_listed(const struct function_exits *exits, uint64_t end)
{
	vector_for_each(jump, &exits->jumps) {
		if (jump->end == end)
			return true;
	}
	return false;
}

/* clang claims to list all tail calls, but leaves out those of functions such as memcpy. */
static void add_unlisted_jumps(struct code_function function, const struct code *code,
			       struct function_exits *exits)
{
	const struct symbol *own = function.symbol, *entered;
	struct code_blocks blocks = { 0 };
	struct instruction in;

	code_blocks_add(&blocks, code, own->start, MIN(own->end, code->address + code->bytes.size));
	vector_for_each(jump, &blocks.jumps) {
		if (jump->to - own->start < own->end - own->start ||
		    !(entered = entered_at(function.binary, code, jump->to)))
			continue;
		code_decode(code, jump->from, (struct decoder_mode){ .is_thumb = own->is_thumb },
			    &in);
		if (!is_listed(exits, in.address + in.size))
			vector_push(&exits->jumps,
				    (struct function_exit){ in.address + in.size,
							    lead_to_named(entered, NULL) });
	}
	exits->makes_calls |= blocks.calls.count > 0;
	code_blocks_free(&blocks);
}

struct function_exits function_exits_read(struct code_function function)
{
	const struct call_sites *sites = binary_call_sites(function.binary, function.symbol->start);
	const struct elf_file *elf = binary_image(function.binary);
	struct function_exits exits = { 0 };
	struct code code;

	if (!sites || !elf || !code_in_elf(elf, function.symbol->start, &code))
		return exits;
	exits.is_described = true;
	exits.is_complete = sites->has_all_tail_calls;
	exits.makes_calls = !exits.is_complete;
	vector_for_each(site, &sites->by_address) {
		if (site->is_tail_call)
			vector_push(&exits.jumps, read_exit(function, &code, site));
		exits.makes_calls |= !site->is_tail_call;
	}
	if (exits.is_complete)
		add_unlisted_jumps(function, &code, &exits);
	return exits;
}
