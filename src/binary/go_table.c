#include "binary/go_table.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1
#define INDEX_ENTRY_SIZE 8
#define WORDS_BEFORE_MODULE_TEXT 22

/* Since Go 1.26, only the runtime's record of the module says where Go's code begins. */
static uint64_t module_text(const struct elf_file *elf)
{
	struct cursor c =
		cursor_at(elf_section_bytes(elf, elf_find_section(elf, ".go.module")),
			  (uint64_t)WORDS_BEFORE_MODULE_TEXT * (elf->is_64 ? 8 : 4), elf->swap);

	return cursor_word(&c, elf->is_64);
}

bool go_table_open(const struct elf_file *elf, struct go_table *out)
{
	struct elf_section *section = elf_find_section(elf, ".gopclntab");
	struct bytes all = elf_section_bytes(
		elf, section ? section : elf_find_section(elf, ".data.rel.ro.gopclntab"));
	struct cursor c = cursor_over(all, elf->swap);
	uint32_t magic = cursor_u32(&c);

	if (magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20)
		return false;
	out->swap = elf->swap;
	cursor_u16(&c);
	out->instruction_unit = cursor_u8(&c);
	cursor_u8(&c);
	out->count = cursor_word(&c, elf->is_64);
	cursor_word(&c, elf->is_64);
	out->text = cursor_word(&c, elf->is_64);
	out->names = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	cursor_skip(&c, elf->is_64 ? 16 : 8); /* Units and files. */
	out->values = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	out->functions = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	if (!out->text)
		out->text = module_text(elf);
	return !c.overrun && out->text && out->count < out->functions.size / INDEX_ENTRY_SIZE;
}

/* The index lists each function's start and the place of its record, and then the last one's end.
 */
static struct cursor index_entry(const struct go_table *table, uint64_t number)
{
	return cursor_at(table->functions, number * INDEX_ENTRY_SIZE, table->swap);
}

static struct go_function read_function(const struct go_table *table, uint64_t number)
{
	struct cursor entry = index_entry(table, number), record;
	struct go_function function = { .start = table->text + cursor_u32(&entry) };

	record = cursor_at(table->functions, cursor_u32(&entry), table->swap);
	function.end = table->text + cursor_u32(&entry);
	cursor_u32(&record);
	function.name = bytes_string(table->names, cursor_u32(&record));
	cursor_u64(&record); /* Arguments and deferred calls. */
	function.frame_sizes = cursor_u32(&record);
	return function;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *out)
{
	uint64_t low = 0, high = table->count;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		struct cursor entry = index_entry(table, middle);

		if (table->text + cursor_u32(&entry) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		*out = read_function(table, low - 1);
	return low && address < out->end;
}

/* Pairs of a zigzag change to the value and the length of code that it holds for. */
bool go_frame_size(const struct go_table *table, const struct go_function *function,
		   uint64_t address, int32_t *size)
{
	struct cursor c = cursor_at(table->values, function->frame_sizes, table->swap);
	uint32_t value = UINT32_MAX;
	uint64_t end = function->start;

	while (function->frame_sizes && end <= address) {
		uint32_t change = (uint32_t)cursor_uleb(&c);

		if (!change)
			return false;
		value += -(change & 1) ^ change >> 1;
		end += cursor_uleb(&c) * table->instruction_unit;
	}
	*size = (int32_t)value;
	return *size >= 0;
}

void symtab_add_go(struct symtab *tab, const struct elf_file *elf)
{
	struct go_table table;

	if (!go_table_open(elf, &table))
		return;
	for (uint64_t i = 0; i < table.count; i++) {
		struct go_function function = read_function(&table, i);

		if (*function.name && function.start < function.end)
			vector_push(&tab->symbols, (struct symbol){ .start = function.start,
								    .end = function.end,
								    .name = function.name,
								    .binding = SYMBOL_GLOBAL });
	}
}
