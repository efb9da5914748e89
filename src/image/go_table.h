/* The function table that Go's runtime needs, and stripping therefore leaves. Go 1.18 and later. */
#pragma once

#include "image/symtab.h"

/* It borrows the file. */
struct go_table {
	struct bytes names, values, functions;
	uint64_t count, text;
	uint8_t instruction_unit;
	bool swap, has_start_lines;
};

struct go_function {
	uint64_t start, end;
	const char *name;
	uint32_t frame_sizes; /* Where they are among the table's values. */
	bool is_outermost;
	bool writes_sp; /* In ways that its frame sizes do not show. */
};

/* False if the file has none that can be read. */
bool go_table_open(const struct elf_file *elf, struct go_table *out);
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *out);
/* How far the function has moved the stack pointer down by an address. */
bool go_frame_size(const struct go_table *table, const struct go_function *function,
		   uint64_t address, int32_t *size);

void symtab_add_go(struct symtab *tab, const struct elf_file *elf);
