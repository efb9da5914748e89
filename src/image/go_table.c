#include "image/go_table.h"

#include "image/elf/relocation.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1
#define HEADER_START_SIZE 8 /* What comes before its words. */
#define INDEX_ENTRY_SIZE 8
#define WORDS_BEFORE_MODULE_TEXT 22
#define FUNCTION_IS_OUTERMOST 1
#define FUNCTION_WRITES_SP 2

/* In a position-independent file, some linkers leave a pointer's value to its relocation. */
static uint64_t pointer_at(const struct elf_file *elf, uint64_t address)
{
	struct cursor c = cursor_over(elf_bytes_at(elf, address), elf->swap);
	uint64_t value = cursor_word(&c, elf->is_64);

	return value ? value : elf_dynamic_addend(elf, address);
}

/* Since Go 1.26, only the runtime's record of the module says where Go's code begins. */
static uint64_t find_text(const struct elf_file *elf, uint64_t table_address)
{
	const struct elf_section *module = elf_find_section(elf, ".go.module");
	uint64_t word_size = elf->is_64 ? 8 : 4;

	return pointer_at(elf, module ? module->address + WORDS_BEFORE_MODULE_TEXT * word_size
				      : table_address + HEADER_START_SIZE + 2 * word_size);
}

static bool starts_table(const struct elf_file *elf, struct bytes bytes)
{
	struct cursor c = cursor_over(bytes, elf->swap);
	uint32_t magic = cursor_u32(&c);

	return (magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20) && !cursor_u16(&c) &&
	       cursor_u8(&c) && cursor_u8(&c) == (elf->is_64 ? 8 : 4);
}

static bool read_table(const struct elf_file *elf, struct bytes all, uint64_t address,
		       struct go_table *out)
{
	struct cursor c = cursor_over(all, elf->swap);

	if (!starts_table(elf, all))
		return false;
	out->swap = elf->swap;
	out->has_start_lines = cursor_u32(&c) == MAGIC_OF_1_20;
	cursor_u16(&c);
	out->instruction_unit = cursor_u8(&c);
	cursor_u8(&c);
	out->count = cursor_word(&c, elf->is_64);
	cursor_skip(&c, elf->is_64 ? 16 : 8); /* The count of files, and the text's address. */
	out->names = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	cursor_skip(&c, elf->is_64 ? 16 : 8); /* Units and files. */
	out->values = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	out->functions = bytes_slice(all, cursor_word(&c, elf->is_64), UINT64_MAX);
	out->text = find_text(elf, address);
	return !c.overrun && out->text && out->count < out->functions.size / INDEX_ENTRY_SIZE;
}

/* Before Go 1.26, a C linker merges the table of a position-independent file with other data. */
static bool search_for_table(const struct elf_file *elf, struct go_table *out)
{
	struct elf_section *section = elf_find_section(elf, ".data.rel.ro");
	struct bytes all = elf_section_bytes(elf, section);

	for (size_t at = 0; at < all.size; at += sizeof(uint32_t)) {
		struct bytes rest = bytes_slice(all, at, UINT64_MAX);

		if (starts_table(elf, rest))
			return read_table(elf, rest, section->address + at, out);
	}
	return false;
}

bool go_table_open(const struct elf_file *elf, struct go_table *out)
{
	struct elf_section *section = elf_find_section(elf, ".gopclntab");

	if (!section)
		section = elf_find_section(elf, ".data.rel.ro.gopclntab");
	if (!section)
		return elf_is_go(elf) && search_for_table(elf, out);
	return read_table(elf, elf_section_bytes(elf, section), section->address, out);
}

/* The index has each function's start and the place of its record, then the last one's end. */
static struct cursor index_entry(const struct go_table *table, uint64_t number)
{
	return cursor_at(table->functions, number * INDEX_ENTRY_SIZE, table->swap);
}

static struct go_function read_function(const struct go_table *table, uint64_t number)
{
	struct cursor entry = index_entry(table, number), record;
	struct go_function function = { .start = table->text + cursor_u32(&entry) };
	uint8_t flags;

	record = cursor_at(table->functions, cursor_u32(&entry), table->swap);
	function.end = table->text + cursor_u32(&entry);
	cursor_u32(&record);
	function.name = bytes_string(table->names, cursor_u32(&record));
	cursor_u64(&record); /* Arguments and deferred calls. */
	function.frame_sizes = cursor_u32(&record);
	/* Files, lines, the count of other tables, the unit, the first line, and the kind. */
	cursor_skip(&record, sizeof(uint32_t) * (4 + table->has_start_lines) + 1);
	flags = cursor_u8(&record);
	function.is_outermost = flags & FUNCTION_IS_OUTERMOST;
	function.writes_sp = flags & FUNCTION_WRITES_SP;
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
