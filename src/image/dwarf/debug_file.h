/* The DWARF sections of one file, and the units in them. */
#pragma once

#include "base/partial_inflate.h"
#include "base/table.h"
#include "image/dwarf/range_tables.h"
#include "image/dwarf/unit.h"
#include "image/elf/file.h"

/*
 * The sections that indexing needs, which .debug_line is not. The larger come first, since threads
 * inflate them in this order.
 */
enum debug_section {
	DEBUG_INFO,
	DEBUG_STR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_ABBREV,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_LINE_STR,
	DEBUG_ARANGES,
	DEBUG_SECTION_COUNT,
};

/* Linkers leave the debug data of discarded code in place, with an address outside these. */
struct code_bounds {
	uint64_t low, high;
	uint64_t mode_bit; /* What marks an address as Thumb or microMIPS code. */
};

struct debug_file {
	struct bytes sections[DEBUG_SECTION_COUNT];
	const struct elf_file *elf;
	struct elf_section *lines; /* See debug_file_lines(). */
	/* NULL unless the entries are inflated unit by unit: see unit_cursor(). */
	struct partial_inflater *inflater;
	struct range_tables *range_tables; /* Likewise: see debug_file_range_lists(). */
	struct elf_section *range_lists;   /* For when those give up. */
	bool swap;
	bool is_mapped; /* The entries are read in place from a mapped file. */
	struct code_bounds code;
	struct debug_file *supplement; /* Borrowed; may be NULL. */
	VECTOR(struct unit) units;     /* By offset. */
	struct table abbreviations;
	struct budget budget;
};

/* NULL if it is absent. Those of a .dwo or .dwp file are split. */
struct elf_section *debug_section_find(const struct elf_file *elf, enum debug_section which,
				       bool is_split);
struct elf_section *debug_lines_find(const struct elf_file *elf, bool is_split); /* The same. */

/* Whether it is so large that only the parts of the units in use are inflated. */
bool debug_section_is_inflated_in_part(const struct elf_file *elf, enum debug_section which);
/* Fills a zeroed file with the sections of elf, which it borrows. */
void debug_file_load(struct debug_file *file, const struct elf_file *elf, bool is_split);
/* Reads the headers of the units. The file may not move afterwards. */
void debug_file_list_units(struct debug_file *file);
void debug_file_free(struct debug_file *file);

/* The unit that holds this offset of .debug_info, or NULL. */
struct unit *debug_file_unit_at(const struct debug_file *file, uint64_t offset);
/* For a pass over all units: call after each, so that the pass does not keep the file resident. */
void debug_file_passed_unit(const struct debug_file *file, const struct unit *unit);

static inline struct cursor debug_file_cursor(const struct debug_file *file,
					      enum debug_section which, uint64_t offset)
{
	return cursor_at(file->sections[which], offset, file->swap);
}

struct cursor debug_file_range_lists(const struct debug_file *file, uint64_t offset);

/* Many runs need no line, so this section is inflated on first use. */
static inline struct cursor debug_file_lines(const struct debug_file *file, uint64_t offset)
{
	return cursor_at(elf_section_bytes(file->elf, file->lines), offset, file->swap);
}

static inline size_t unit_offset_of(const struct unit *unit, const uint8_t *position)
{
	return (size_t)(position - unit->file->sections[DEBUG_INFO].data);
}

/* Steps past an entry's children. False if it does not say where they end. */
static inline bool unit_jump_to_sibling(const struct unit *unit, struct cursor *c,
					struct form_value sibling)
{
	uint64_t distance = unit->offset + sibling.number - unit_offset_of(unit, c->pos);

	if (!value_is_local_reference(sibling) || distance > cursor_left(c))
		return false;
	cursor_skip(c, distance);
	return true;
}

static inline bool code_bounds_hold(const struct code_bounds *code, uint64_t address)
{
	return address >= code->low && address < code->high;
}

/* Leaves out a range of discarded code. */
static inline void code_bounds_add_range(const struct code_bounds *code, struct range_index *index,
					 uint64_t low, uint64_t high, size_t value)
{
	if (code_bounds_hold(code, low))
		range_index_add(index, low & ~code->mode_bit, high & ~code->mode_bit, value);
}
