/* The input is an ELF file: its CFI, expressions, EXIDX and code are asked about at many addresses.
 */
#include "fuzzer.h"
#include "image/code/cfi.h"
#include "image/code/exidx.h"
#include "unwind/expression.h"
#include "unwind/rows/analysis.h"
#include "unwind/signal_frame.h"

#define PROBES 24
#define PROBE_STEP 22
#define STACK_START 0x1000

static void evaluate(const struct code *code, struct bytes expression)
{
	const struct stack_copy stack = { code->bytes, STACK_START, code->arch->is_64, false,
					  true };
	struct registers registers = { .known = 0 };
	const struct frame_state state = { code->arch, &registers, &stack, &(uint64_t){ 0 } };
	uint64_t cfa = STACK_START, value;

	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		register_set(&registers, i, STACK_START + i * sizeof(uint64_t));
	expression_evaluate(expression, &state, &cfa, &value);
}

static void probe_cfi(const struct cfi *cfi, const struct code *code, uint64_t address)
{
	struct cfi_function function;
	struct unwind_row row;

	if (!cfi || !cfi_find_function(cfi, address, &function) ||
	    !cfi_function_row(&function, code->arch, address, &row))
		return;
	if (row.return_register >= REGISTER_COUNT)
		abort();
	if (row.cfa.kind == CFA_EXPRESSION)
		evaluate(code, row.cfa.expression);
	for (const struct place *place = row.registers; place < row.registers + REGISTER_COUNT;
	     place++) {
		if (place->kind == PLACE_AT_EXPRESSION || place->kind == PLACE_IS_EXPRESSION)
			evaluate(code, (struct bytes){ place->expression, place->expression_size });
	}
}

static void probe_code(const struct elf_file *elf, const struct code *code, uint64_t address,
		       unsigned variant)
{
	struct code_site site = {
		.pc = address,
		.follows_call = variant & 1,
		.is_thumb = variant & 2,
		.function_start = variant & 4 ? address - PROBE_STEP : 0,
		.function_end = variant & 4 ? address + PROBE_STEP : 0,
		.entry_point = variant & 8 ? elf->entry : 0,
	};
	struct unwind_row row;

	analysis_row(code, &site, &row);
	analysis_nearby_row(code, &site, &row);
	signal_frame_row(code, address, site.follows_call, &row);
	code_looks_like_thumb(code, address);
	exidx_row(elf, address, &row);
	evaluate(code, bytes_slice(code->bytes, address - code->address, PROBE_STEP));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cfi *eh_frame, *debug_frame;
	struct elf_file *elf;
	struct error err;
	struct code code;

	if (!elf_open_memory("input", (struct bytes){ data, size }, &elf, &err))
		return 0;
	eh_frame = cfi_open(elf, CFI_EH_FRAME);
	debug_frame = cfi_open(elf, CFI_DEBUG_FRAME);
	for (unsigned i = 0; i < PROBES; i++) {
		uint64_t address = elf->entry + ((uint64_t)i - PROBES / 2) * PROBE_STEP;

		if (!code_in_elf(elf, address, &code))
			continue;
		probe_cfi(eh_frame, &code, address);
		probe_cfi(debug_frame, &code, address);
		probe_code(elf, &code, address, i + elf->flags);
	}
	cfi_free(eh_frame);
	cfi_free(debug_frame);
	elf_free(elf);
	return 0;
}
