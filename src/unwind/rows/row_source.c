#include "unwind/rows/row_source.h"

#include "image/code/cfi.h"
#include "image/code/exidx.h"
#include "unwind/frame_code.h"
#include "unwind/rows/entry_code.h"
#include "unwind/rows/go_row.h"
#include "unwind/rows/jit_row.h"
#include "unwind/signal_frame.h"

#define LONGEST_TRAMPOLINE 32 /* Bytes, with padding. */

/* A binary's tables. The debug file is opened only for code that the image does not cover. */
struct tables {
	struct once opening_image, opening_debug_frame;
	const struct cfi *eh_frame, *debug_frame; /* The images hold them. */
	bool is_go, has_go_table;		  /* Known once the image is open. */
	struct go_table go_table;
};

struct row_source {
	pthread_mutex_t lock;
	struct table tables; /* By the binary's index. */
};

struct row_source *row_source_new(void)
{
	return NEW(struct row_source);
}

void row_source_free(struct row_source *source)
{
	table_for_each(slot, &source->tables)
		free(slot->item);
	table_free(&source->tables);
	free(source);
}

static struct tables *tables_of(struct row_source *source, const struct binary *binary)
{
	struct tables *tables;

	pthread_mutex_lock(&source->lock);
	tables = table_get(&source->tables, binary->index);
	if (!tables) {
		tables = NEW(struct tables);
		table_put(&source->tables, binary->index, tables);
	}
	pthread_mutex_unlock(&source->lock);
	return tables;
}

static const struct cfi *eh_frame_of(struct tables *tables, struct binary *binary)
{
	if (once_begin(&tables->opening_image)) {
		tables->eh_frame = cfi_of(binary_shared_image(binary), CFI_EH_FRAME);
		tables->is_go = elf_is_go(binary_image(binary));
		tables->has_go_table = go_table_open(binary_image(binary), &tables->go_table);
		once_end(&tables->opening_image);
	}
	return tables->eh_frame;
}

static const struct cfi *debug_frame_of(struct tables *tables, struct binary *binary)
{
	if (once_begin(&tables->opening_debug_frame)) {
		tables->debug_frame = cfi_of(binary_shared_image(binary), CFI_DEBUG_FRAME);
		if (!tables->debug_frame && binary_debug_file(binary))
			tables->debug_frame =
				cfi_of(binary_shared_debug_file(binary), CFI_DEBUG_FRAME);
		once_end(&tables->opening_debug_frame);
	}
	return tables->debug_frame;
}

static bool find_cfi(struct tables *tables, struct binary *binary, uint64_t address,
		     struct cfi_function *out)
{
	const struct cfi *cfi = eh_frame_of(tables, binary);

	if (cfi && cfi_find_function(cfi, address, out))
		return true;
	cfi = debug_frame_of(tables, binary);
	return cfi && cfi_find_function(cfi, address, out);
}

/* Trampolines' CFI is often wrong, but looking at every frame's code would cost page faults. */
static bool may_be_trampoline(const struct cfi_function *function, uint64_t pc)
{
	return function->is_signal_frame || pc == function->end ||
	       function->end - function->start <= LONGEST_TRAMPOLINE;
}

/* makecontext() has a coroutine return to the start of a function, which no call precedes. */
static bool is_coroutine_entry(struct tables *tables, struct binary *binary,
			       const struct code *code, uint64_t pc)
{
	struct cfi_function function;
	struct instruction call;

	return find_cfi(tables, binary, pc, &function) && function.start == pc &&
	       !code_call_before(code, pc, false, &call) &&
	       !(code->arch->code.has_thumb && code_call_before(code, pc, true, &call));
}

static bool switches_go_stacks(struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = symtab_find(binary_symbols(binary), address);

	return symbol && go_switches_stacks(symbol->name);
}

/* For a caller's frame that is the last on its stack, whatever the tables say. */
static bool row_at_stack_top(struct tables *tables, struct binary *binary, const struct code *code,
			     const struct code_site *site, bool is_past_function,
			     struct unwind_row *row)
{
	uint64_t pc = site->pc;
	struct unwind_row last = { .return_register = arch_return_register(code->arch) };

	last.registers[last.return_register].kind = PLACE_UNDEFINED;
	last.has_switched_stacks = tables->is_go && switches_go_stacks(binary, pc - 1);
	last.is_trampoline =
		is_past_function && (is_coroutine_entry(tables, binary, code, pc) ||
				     entry_code_ends_fiber(code, site, binary_symbols(binary)));
	if (!last.has_switched_stacks && !last.is_trampoline)
		return false;
	*row = last;
	return true;
}

/* False for a part that the compiler split off, which starts inside a frame. */
static bool starts_without_frame(const struct cfi_function *function, const struct arch *arch)
{
	struct unwind_row row;

	return cfi_function_row(function, arch, function->start, &row) &&
	       row.cfa.kind == CFA_REGISTER && row.cfa.base == arch->sp &&
	       row.cfa.offset == arch->cfa_bias;
}

/* Away from x86, many compilers' CFI is exact only in a function's body. */
static void correct_leaf(const struct frame *frame, const struct code *code, struct code_site *site,
			 const struct cfi_function *function, struct unwind_row *row)
{
	const struct arch *arch = code->arch;
	struct unwind_row actual;

	if (arch->link == REGISTER_NONE || row->cfa.kind != CFA_REGISTER || row->is_signal_frame ||
	    row->registers[row->return_register].kind == PLACE_UNDEFINED)
		return;
	if (arch->code.has_thumb)
		frame_locate_function(frame, code, site);
	site->function_start = starts_without_frame(function, arch) ? function->start : 0;
	site->function_end = function->end;
	if (analysis_nearby_row(code, site, &actual) && actual.cfa.kind == CFA_REGISTER &&
	    actual.cfa.base == arch->sp &&
	    (actual.cfa.base != row->cfa.base || actual.cfa.offset != row->cfa.offset))
		*row = actual;
}

/* Without a symbol, ARM or Thumb was only a guess. */
static bool try_other_instruction_set(struct code_site *site)
{
	site->is_thumb = !site->is_thumb;
	return !site->function_end && site->pc % sizeof(uint32_t) == 0;
}

/* EXIDX is exact during calls. Anywhere else it is the last resort. */
static bool row_without_cfi(const struct frame *frame, const struct code *code,
			    struct code_site *site, struct unwind_row *row)
{
	const struct elf_file *image = binary_image(frame->binary);

	if (site->follows_call && exidx_row(image, site->pc - 1, row))
		return true;
	frame_locate_function(frame, code, site);
	if (analysis_row(code, site, row))
		return true;
	if (site->follows_call || !code->arch->code.has_thumb)
		return false;
	if (exidx_row(image, site->pc, row)) {
		row->is_guess = true;
		return true;
	}
	return try_other_instruction_set(site) && analysis_row(code, site, row);
}

bool row_source_find(struct row_source *source, const struct arch *arch, const struct frame *frame,
		     struct unwind_row *row)
{
	struct binary *binary = frame->binary;
	struct cfi_function function;
	struct code_site site;
	struct tables *tables;
	struct code code;
	uint64_t address;
	bool has_cfi;

	if (binary->is_generated)
		return jit_row(arch, frame, row);
	if (!frame_code(frame, &code, &site) || code.arch != arch)
		return false;
	address = site.pc - site.follows_call;
	tables = tables_of(source, binary);
	has_cfi = find_cfi(tables, binary, address, &function);
	if ((!has_cfi || may_be_trampoline(&function, site.pc)) &&
	    signal_frame_row(&code, site.pc, site.follows_call, row))
		return true;
	if (tables->has_go_table &&
	    go_row(&tables->go_table, arch, site.pc, site.follows_call, row))
		return true;
	if (site.follows_call && row_at_stack_top(tables, binary, &code, &site,
						  !has_cfi || site.pc == function.end, row))
		return true;
	if (!has_cfi || !cfi_function_row(&function, arch, address, row))
		return row_without_cfi(frame, &code, &site, row);
	/* Some assembly has an entry without rules, by which a call would have lost the link. */
	if (site.follows_call && row->return_register == arch->link &&
	    row->registers[arch->link].kind == PLACE_SAME && !row->is_signal_frame)
		return row_without_cfi(frame, &code, &site, row);
	if (!site.follows_call)
		correct_leaf(frame, &code, &site, &function, row);
	return true;
}

bool row_source_second_opinion(const struct arch *arch, const struct frame *leaf,
			       const struct unwind_row *first, struct unwind_row *row)
{
	struct code_site site;
	struct code code;

	if (!frame_code(leaf, &code, &site) || code.arch != arch || site.follows_call)
		return false;
	if (first->is_signal_frame || (first->is_guess && !arch->code.has_thumb))
		return false;
	frame_locate_function(leaf, &code, &site);
	if (first->is_guess)
		return try_other_instruction_set(&site) && analysis_row(&code, &site, row);
	return analysis_nearby_row(&code, &site, row);
}
