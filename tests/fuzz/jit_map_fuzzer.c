/* The input is a perf-PID.map. */
#include "locate/jit/jit_map.h"
#include "symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct symtab tab = { 0 };
	struct text_file text;
	struct error err;

	if (!text_file_copy("input", (struct bytes){ data, size }, &text, &err))
		return 0;
	jit_map_parse(&text, &tab);
	symtab_seal(&tab);
	check_symbols(&tab);
	symtab_free(&tab);
	text_file_free(&text);
	return 0;
}
