#include "unwind/rows/jit_row.h"

#include "locate/binary_set.h"
#include "unwind/rows/analysis.h"
#include "unwind/rows/python_trampoline.h"

/* Its callers may need the frame pointer. */
static bool keeps_frame_pointer(const struct arch *arch, const struct unwind_row *row)
{
	return arch->frame_record.base != REGISTER_NONE &&
	       row->registers[arch->frame_record.base].kind != PLACE_UNDEFINED;
}

bool jit_row(const struct arch *arch, const struct frame *frame, struct unwind_row *row)
{
	struct binary *binary = frame->binary;
	const struct symbol *function;
	struct code_site site = { .follows_call = frame->kind != FRAME_EXACT };
	struct code code;

	if (!binary_address(binary, frame->offset, &site.pc))
		return false;
	site.pc += frame->kind == FRAME_CALLER;
	function = symtab_find(binary_symbols(binary), site.pc - site.follows_call);
	if (!function)
		return false;
	if (site.pc == function->start) { /* A map file, which has no code, tells this much. */
		arch_row_at_call(arch, row);
		row->is_guess = true;
		return true;
	}
	site.function_start = function->start;
	site.function_end = function->end;
	code = (struct code){ arch, binary_code(binary, function->start), function->start,
			      binary->set->recording->big_endian };
	if (!code.bytes.size) {
		code.bytes = python_trampoline_code(arch, function);
		return code.bytes.size && analysis_row(&code, &site, row);
	}
	if (!site.follows_call && analysis_nearby_row(&code, &site, row))
		return keeps_frame_pointer(arch, row);
	return analysis_frameless_row(&code, &site, row);
}
