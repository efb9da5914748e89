#include "image/dwarf/debug_file.h"

#include <stdio.h>

#include "image/dwarf/unit_outline.h"

#define RESIDENT_WINDOW ((size_t)16 << 20)
/* Real files spend a fraction of their size. */
#define BUDGET_PER_BYTE 16
#define LEAST_BUDGET ((size_t)16 << 20)

static const char *const section_names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = ".debug_info",	    [DEBUG_STR] = ".debug_str",
	[DEBUG_RANGES] = ".debug_ranges",   [DEBUG_RNGLISTS] = ".debug_rnglists",
	[DEBUG_ABBREV] = ".debug_abbrev",   [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_ADDR] = ".debug_addr",	    [DEBUG_LINE_STR] = ".debug_line_str",
	[DEBUG_ARANGES] = ".debug_aranges",
};

struct elf_section *debug_section_find(const struct elf_file *elf, enum debug_section which,
				       bool is_split)
{
	char name[32];

	snprintf(name, sizeof(name), "%s%s", section_names[which], is_split ? ".dwo" : "");
	return elf_find_section(elf, name);
}

struct elf_section *debug_lines_find(const struct elf_file *elf, bool is_split)
{
	return elf_find_section(elf, is_split ? ".debug_line.dwo" : ".debug_line");
}

static struct code_bounds find_code_bounds(const struct elf_file *elf)
{
	struct code_bounds code = { .low = UINT64_MAX };

	for (size_t i = 0; i < elf->section_count; i++) {
		const struct elf_section *section = &elf->sections[i];

		if (section->flags & SHF_EXECINSTR) {
			code.low = MIN(code.low, section->address);
			code.high = MAX(code.high, section->address + section->size);
		}
	}
	if (!code.high)
		code = (struct code_bounds){ .low = 1, .high = UINT64_MAX };
	code.mode_bit = elf->machine == EM_ARM || elf->machine == EM_MIPS;
	return code;
}

static size_t budget_for(const struct debug_file *file)
{
	/* The lines may yet be inflated. */
	uint64_t limit =
		LEAST_BUDGET +
		(file->lines ? MIN(file->lines->size, file->elf->file.bytes.size) * BUDGET_PER_BYTE
			     : 0);

	for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++)
		limit += (uint64_t)file->sections[which].size * BUDGET_PER_BYTE;
	return (size_t)MIN(limit, SIZE_MAX / 2);
}

/* Its size; 0 if it is to be inflated whole. */
static uint64_t find_huge_section(const struct elf_file *elf, enum debug_section which,
				  struct bytes *packed)
{
	static const uint64_t most_whole[DEBUG_SECTION_COUNT] = {
		[DEBUG_INFO] = 64 << 20, [DEBUG_RNGLISTS] = 16 << 20
	};
	uint64_t size;

	if (!most_whole[which])
		return 0;
	/* Without that index, each unit's own ranges are read. */
	if (which == DEBUG_RNGLISTS && !debug_section_find(elf, DEBUG_ARANGES, false))
		return 0;
	size = elf_section_zlib_data(elf, debug_section_find(elf, which, false), packed);
	return size > most_whole[which] ? size : 0;
}

bool debug_section_is_inflated_in_part(const struct elf_file *elf, enum debug_section which)
{
	struct bytes packed;

	return find_huge_section(elf, which, &packed);
}

static void open_huge_sections(struct debug_file *file, const struct elf_file *elf, bool is_mapped)
{
	struct bytes packed;
	uint64_t size = find_huge_section(elf, DEBUG_INFO, &packed);

	if (size)
		file->inflater = partial_inflater_new(packed, size, is_mapped);
	size = find_huge_section(elf, DEBUG_RNGLISTS, &packed);
	if (size)
		file->range_tables = range_tables_open(packed, size, is_mapped, elf->swap);
}

void debug_file_load(struct debug_file *file, const struct elf_file *elf, bool is_split)
{
	const struct elf_section *info = debug_section_find(elf, DEBUG_INFO, is_split);
	bool is_mapped = elf->file.bytes.size && !elf->file.is_copy;

	if (!is_split)
		open_huge_sections(file, elf, is_mapped);
	for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++) {
		if (which == DEBUG_INFO && file->inflater)
			file->sections[which] = partial_inflater_bytes(file->inflater);
		else if (which == DEBUG_RNGLISTS && file->range_tables)
			file->sections[which] = range_tables_bytes(file->range_tables);
		else
			file->sections[which] =
				elf_section_bytes(elf, debug_section_find(elf, which, is_split));
	}
	file->elf = elf;
	file->lines = debug_lines_find(elf, is_split);
	file->range_lists = debug_section_find(elf, DEBUG_RNGLISTS, is_split);
	file->swap = elf->swap;
	file->is_mapped = !is_split && is_mapped && info && !info->unpacked.data && !file->inflater;
	file->code = find_code_bounds(elf);
	file->budget.limit = budget_for(file);
}

struct cursor debug_file_range_lists(const struct debug_file *file, uint64_t offset)
{
	struct cursor c;

	if (!file->range_tables)
		return debug_file_cursor(file, DEBUG_RNGLISTS, offset);
	if (range_tables_find(file->range_tables, offset, &c))
		return c;
	return cursor_at(elf_section_bytes(file->elf, file->range_lists), offset, file->swap);
}

static struct abbreviations *share_abbreviations(struct debug_file *file, uint64_t offset,
						 struct encoding encoding)
{
	uint64_t key = offset << 8 | (uint64_t)encoding.address_size << 2 |
		       (uint64_t)encoding.is_64 << 1 | (encoding.version == 2);
	struct abbreviations *table = table_get(&file->abbreviations, key);

	if (table) {
		table->is_shared = true;
		return table;
	}
	table = NEW(struct abbreviations);
	table->source = debug_file_cursor(file, DEBUG_ABBREV, offset);
	table->encoding = encoding;
	table->budget = &file->budget;
	table_put(&file->abbreviations, key, table);
	return table;
}

/* c is over what follows the length. False for a unit that is of no use or cannot be read. */
static bool read_header(struct debug_file *file, struct cursor c, struct unit *unit)
{
	struct encoding *encoding = &unit->encoding;
	const uint8_t *section = file->sections[DEBUG_INFO].data;
	uint64_t abbreviations;

	encoding->version = cursor_u16(&c);
	unit->type = DW_UT_compile;
	if (encoding->version >= 5) {
		unit->type = cursor_u8(&c);
		encoding->address_size = cursor_u8(&c);
	}
	abbreviations = cursor_word(&c, encoding->is_64);
	if (encoding->version < 5)
		encoding->address_size = cursor_u8(&c);
	if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
		unit->split_id = cursor_u64(&c);
	else if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
		return false;
	if (c.overrun || encoding->version < 2 || encoding->version > 5 ||
	    (encoding->address_size != 4 && encoding->address_size != 8))
		return false;
	unit->first_entry = (size_t)(c.pos - section);
	unit->end = (size_t)(c.end - section);
	unit->abbreviations = share_abbreviations(file, abbreviations, *encoding);
	return true;
}

void debug_file_passed_unit(const struct debug_file *file, const struct unit *unit)
{
	size_t window = unit->offset - unit->offset % RESIDENT_WINDOW;

	if (file->is_mapped && unit->end - window >= RESIDENT_WINDOW)
		file_drop_pages(
			bytes_slice(file->sections[DEBUG_INFO], window, unit->end - window));
}

void debug_file_list_units(struct debug_file *file)
{
	struct cursor c = debug_file_cursor(file, DEBUG_INFO, 0);

	while (cursor_left(&c)) {
		struct unit unit = { .file = file };
		struct cursor contents;

		unit.offset = (size_t)(c.pos - file->sections[DEBUG_INFO].data);
		if (file->inflater && !partial_inflater_pass(file->inflater, unit.offset,
							     unit.offset + UNIT_HEAD_SIZE))
			break;
		contents = form_read_contribution(&c, &unit.encoding.is_64);
		if (read_header(file, contents, &unit)) {
			vector_push(&file->units, unit);
			debug_file_passed_unit(file, &unit);
		}
	}
	if (file->inflater && !partial_inflater_finish(file->inflater)) {
		file->units.count = 0;
		file->sections[DEBUG_INFO] = (struct bytes){ 0 };
	}
}

void debug_file_free(struct debug_file *file)
{
	vector_for_each(unit, &file->units)
		unit_outline_free(unit->outline);
	table_for_each(slot, &file->abbreviations)
		abbreviations_free(slot->item);
	table_free(&file->abbreviations);
	vector_free(&file->units);
	partial_inflater_free(file->inflater);
	range_tables_free(file->range_tables);
}

static int compare_offset_to_unit(const void *key, const void *item)
{
	uint64_t offset = *(const uint64_t *)key;
	const struct unit *unit = item;

	return offset < unit->offset ? -1 : offset >= unit->end;
}

struct unit *debug_file_unit_at(const struct debug_file *file, uint64_t offset)
{
	if (!file->units.count)
		return NULL;
	return bsearch(&offset, file->units.items, file->units.count, sizeof(struct unit),
		       compare_offset_to_unit);
}
