#include "locate/embedded.h"

enum embedded_type {
	EMBEDDED_MODULE = 1,
	EMBEDDED_ELF = 2,
};

uint64_t embedded_address(const struct sought *sought, uint64_t offset)
{
	const struct embedded_file *file = sought->embedded;
	const struct binary_identity *identity = sought->identity;
	bool knows_offset = file->min_address_offset != UINT64_MAX;

	if (identity->kind == BINARY_JIT)
		return offset;
	/* Early versions took the mapping to begin at the lowest address of code. */
	if (file->type == EMBEDDED_ELF)
		return offset + file->min_address -
		       (knows_offset ? file->min_address_offset : identity->first_range.start);
	if (file->type == EMBEDDED_MODULE && knows_offset &&
	    (file->min_address || file->min_address_offset))
		return offset + file->min_address - file->min_address_offset;
	return identity->load_address + offset;
}

void embedded_add_symbols(const struct embedded_file *file, uint64_t slide, struct symtab *tab)
{
	vector_for_each(symbol, &file->symbols) {
		uint64_t start = symbol->address - slide;

		if (*symbol->name && start + symbol->size > start)
			vector_push(&tab->symbols, (struct symbol){ .start = start,
								    .end = start + symbol->size,
								    .name = symbol->name });
	}
}
