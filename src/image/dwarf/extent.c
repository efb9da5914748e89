#include "image/dwarf/extent.h"

#include "image/dwarf/debug_file.h"

struct list_reader {
	const struct unit *unit;
	struct range_index *index;
	size_t value;
	uint64_t base;
	bool is_discarded; /* The base lies in code that the linker dropped. */
};

static void add(struct list_reader *list, uint64_t low, uint64_t high)
{
	code_bounds_add_range(&list->unit->file->code, list->index, low, high, list->value);
}

static void add_relative(struct list_reader *list, uint64_t low, uint64_t high)
{
	if (!list->is_discarded)
		add(list, list->base + low, list->base + high);
}

static void set_base(struct list_reader *list, uint64_t base)
{
	list->base = base;
	list->is_discarded = !code_bounds_hold(&list->unit->file->code, base);
}

/* These two give false at the end of the list. */
static bool read_old_entry(struct list_reader *list, struct cursor *c)
{
	bool is_64 = list->unit->encoding.address_size == 8;
	uint64_t low = cursor_word(c, is_64), high = cursor_word(c, is_64);

	if (low != (is_64 ? UINT64_MAX : UINT32_MAX)) {
		add_relative(list, low, high);
		return low || high;
	}
	set_base(list, high);
	/* Here a base of 0 is also how a list returns to absolute addresses. */
	list->is_discarded &= high != 0;
	return true;
}

static bool read_entry(struct list_reader *list, struct cursor *c)
{
	const struct unit *unit = list->unit;
	bool is_64 = unit->encoding.address_size == 8;
	uint64_t low;

	switch (cursor_u8(c)) {
	case DW_RLE_base_addressx:
		set_base(list, unit_indexed_address(unit, cursor_uleb(c)));
		return true;
	case DW_RLE_base_address:
		set_base(list, cursor_word(c, is_64));
		return true;
	case DW_RLE_offset_pair:
		low = cursor_uleb(c);
		add_relative(list, low, cursor_uleb(c));
		return true;
	case DW_RLE_startx_endx:
		low = unit_indexed_address(unit, cursor_uleb(c));
		add(list, low, unit_indexed_address(unit, cursor_uleb(c)));
		return true;
	case DW_RLE_startx_length:
		low = unit_indexed_address(unit, cursor_uleb(c));
		add(list, low, low + cursor_uleb(c));
		return true;
	case DW_RLE_start_end:
		low = cursor_word(c, is_64);
		add(list, low, cursor_word(c, is_64));
		return true;
	case DW_RLE_start_length:
		low = cursor_word(c, is_64);
		add(list, low, low + cursor_uleb(c));
		return true;
	default:
		return false;
	}
}

static struct cursor find_list(const struct unit *unit, struct form_value list)
{
	const struct unit *skeleton = unit->skeleton;
	uint64_t base = unit->range_list_base;
	struct cursor slot;

	if (unit->encoding.version < 5 && skeleton)
		return debug_file_cursor(skeleton->file, DEBUG_RANGES,
					 skeleton->split_ranges_base + list.number);
	if (unit->encoding.version < 5)
		return debug_file_cursor(unit->file, DEBUG_RANGES, list.number);
	if (list.form != DW_FORM_rnglistx)
		return debug_file_range_lists(unit->file, list.number);
	slot = debug_file_range_lists(unit->file,
				      base + list.number * encoding_offset_size(unit->encoding));
	base += cursor_word(&slot, unit->encoding.is_64);
	return slot.overrun ? slot : debug_file_range_lists(unit->file, base);
}

static void add_list(struct list_reader *list, struct cursor c)
{
	struct budget *budget = &list->unit->file->budget;
	size_t count = 0, most = budget_left(budget) / sizeof(struct range);
	bool is_old = list->unit->encoding.version < 5;

	while (count <= most && (is_old ? read_old_entry(list, &c) : read_entry(list, &c)))
		count++;
	budget_spend(budget, count * sizeof(struct range));
}

void extent_add_ranges(const struct unit *unit, struct extent extent, struct range_index *index,
		       size_t value)
{
	const struct unit *base_owner = unit->skeleton ? unit->skeleton : unit;
	struct list_reader list = { unit, index, value, base_owner->base_address, false };
	uint64_t low, high;

	if (extent.list.form) {
		add_list(&list, find_list(unit, extent.list));
	} else if (extent.high.form && unit_address(unit, extent.low, &low)) {
		if (!unit_address(unit, extent.high, &high))
			high = low + extent.high.number;
		add(&list, low, high);
	}
}
