#include "image/dwarf/unit_index.h"

#include "image/dwarf/extent.h"
#include "image/dwarf/line_table.h"

/* The index prefers high values, and linkers keep the first copy of a function. */
static size_t flip(size_t number)
{
	return UINT32_MAX - number;
}

/* Reads one set of .debug_aranges, and marks its unit if the set says anything. */
static void add_listed_ranges(struct range_index *index, const struct debug_file *file,
			      struct cursor *sets, bool *is_listed)
{
	const uint8_t *start = sets->pos;
	bool is_64;
	struct cursor c = form_read_contribution(sets, &is_64);
	uint16_t version = cursor_u16(&c);
	const struct unit *unit = debug_file_unit_at(file, cursor_word(&c, is_64));
	uint8_t size = cursor_u8(&c), segment_size = cursor_u8(&c);
	size_t position, pair_size = 2 * (size_t)size;

	if (c.overrun || version != 2 || !unit || size != unit->encoding.address_size ||
	    segment_size)
		return;
	position = (size_t)(unit - file->units.items);
	cursor_skip(&c, (size_t)(start - c.pos) % pair_size);
	while (cursor_left(&c) >= pair_size) {
		uint64_t low = form_read_number(&c, size), length = form_read_number(&c, size);

		code_bounds_add_range(&file->code, index, low, low + length, flip(position));
		is_listed[position] |= length != 0;
	}
}

static void add_own_ranges(struct range_index *index, struct unit *unit, size_t position)
{
	unit_open(unit);
	if (unit->extent.high.form || unit->extent.list.form) {
		extent_add_ranges(unit, unit->extent, index, flip(position));
	} else if (unit->lines.form && budget_left(&unit->file->budget)) {
		struct line_table *lines = line_table_read(unit);

		line_table_add_ranges(lines, index, flip(position));
		budget_spend(&unit->file->budget, line_table_size(lines));
		line_table_free(lines);
	}
}

void unit_index_build(struct range_index *index, const struct debug_file *file)
{
	AUTO_FREE bool *is_listed = must_zalloc(file->units.count, sizeof(*is_listed));

	for (struct cursor c = debug_file_cursor(file, DEBUG_ARANGES, 0); cursor_left(&c);)
		add_listed_ranges(index, file, &c, is_listed);
	for (size_t i = 0; i < file->units.count; i++) {
		struct unit *unit = &file->units.items[i];

		if (!is_listed[i] && unit->type != DW_UT_partial) {
			add_own_ranges(index, unit, i);
			debug_file_passed_unit(file, unit);
		}
	}
	range_index_finish(index);
}

bool unit_index_find(const struct range_index *index, uint64_t address, size_t *position)
{
	uint32_t value;

	if (!range_index_find(index, address, &value))
		return false;
	*position = flip(value);
	return true;
}
