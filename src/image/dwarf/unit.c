#include "image/dwarf/unit.h"

#include "image/dwarf/debug_file.h"

/* What follows the length in the headers of these tables. */
#define STRING_OFFSETS_HEADER_SIZE 4
#define RANGE_LISTS_HEADER_SIZE 8

static struct cursor cursor_between(const struct unit *unit, uint64_t offset, uint64_t end)
{
	return cursor_at(bytes_slice(unit->file->sections[DEBUG_INFO], 0, end), offset,
			 unit->file->swap);
}

struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
	struct once *inflating = (struct once *)&unit->inflating;

	if (unit->file->inflater && once_begin(inflating)) {
		partial_inflater_fill(unit->file->inflater, unit->offset + UNIT_HEAD_SIZE,
				      unit->end);
		once_end(inflating);
	}
	/* A reference may point before its unit, where another thread may be inflating. */
	return cursor_between(unit, offset < unit->offset ? unit->end : offset, unit->end);
}

static void read_bases(struct unit *unit, const struct form_value *fields)
{
	size_t length_size = unit->encoding.is_64 ? 12 : 4;

	unit->string_base = fields[FIELD_STRING_BASE].number;
	unit->address_base = fields[FIELD_ADDRESS_BASE].number;
	unit->range_list_base = fields[FIELD_RANGE_LIST_BASE].number;
	unit->split_ranges_base = fields[FIELD_SPLIT_RANGES_BASE].number;
	if (unit->type == DW_UT_split_compile) {
		unit->string_base = length_size + STRING_OFFSETS_HEADER_SIZE;
		unit->range_list_base = length_size + RANGE_LISTS_HEADER_SIZE;
	}
}

static void read_first_entry(struct unit *unit, struct arena *scratch)
{
	struct cursor c = cursor_between(unit, unit->first_entry,
					 MIN(unit->offset + UNIT_HEAD_SIZE, unit->end));
	const struct abbreviation *layout =
		abbreviations_peek(unit->abbreviations, cursor_uleb(&c), scratch);
	struct debug_entry entry;

	if (!layout)
		return;
	if (entry_read(c, layout, unit->encoding, &entry).overrun)
		entry_read(unit_cursor(unit, unit_offset_of(unit, c.pos)), layout, unit->encoding,
			   &entry);
	read_bases(unit, entry.fields);
	unit->extent = entry_extent(&entry);
	unit_address(unit, unit->extent.low, &unit->base_address);
	unit->file_list = entry.fields[FIELD_LINES];
	if (layout->tag != DW_TAG_partial_unit)
		unit->lines = entry.fields[FIELD_LINES];
	unit->directory = unit_string(unit, entry.fields[FIELD_DIRECTORY]);
	unit->split_name = unit_string(unit, entry.fields[FIELD_SPLIT_NAME]);
	if (entry.fields[FIELD_SPLIT_ID].form)
		unit->split_id = entry.fields[FIELD_SPLIT_ID].number;
}

void unit_open(struct unit *unit)
{
	if (once_begin(&unit->opening)) {
		struct arena scratch = { 0 };

		read_first_entry(unit, &scratch);
		arena_free(&scratch);
		once_end(&unit->opening);
	}
}

static const char *indexed_string(const struct unit *unit, uint64_t index)
{
	struct cursor c =
		debug_file_cursor(unit->file, DEBUG_STR_OFFSETS,
				  unit->string_base + index * encoding_offset_size(unit->encoding));
	uint64_t offset = cursor_word(&c, unit->encoding.is_64);

	return c.overrun ? "" : bytes_string(unit->file->sections[DEBUG_STR], offset);
}

static const char *string_or_empty(const struct unit *unit, struct form_value value)
{
	const struct debug_file *file = unit->file;

	switch (value.form) {
	case DW_FORM_string:
		return value.text;
	case DW_FORM_strp:
		return bytes_string(file->sections[DEBUG_STR], value.number);
	case DW_FORM_line_strp:
		return bytes_string(file->sections[DEBUG_LINE_STR], value.number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		if (!file->supplement)
			return "";
		return bytes_string(file->supplement->sections[DEBUG_STR], value.number);
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return indexed_string(unit, value.number);
	default:
		return "";
	}
}

const char *unit_string(const struct unit *unit, struct form_value value)
{
	const char *text = string_or_empty(unit, value);

	return *text ? text : NULL;
}

uint64_t unit_indexed_address(const struct unit *unit, uint64_t index)
{
	const struct unit *owner = unit->skeleton ? unit->skeleton : unit;
	uint8_t size = owner->encoding.address_size;
	struct cursor c =
		debug_file_cursor(owner->file, DEBUG_ADDR, owner->address_base + index * size);

	return form_read_number(&c, size);
}

bool unit_address(const struct unit *unit, struct form_value value, uint64_t *address)
{
	switch (value.form) {
	case DW_FORM_addr:
		*address = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		*address = unit_indexed_address(unit, value.number);
		return true;
	case FORM_LLVM_ADDRX_OFFSET:
		*address = unit_indexed_address(unit, value.number >> 32) + (uint32_t)value.number;
		return true;
	default:
		return false;
	}
}

/* The unit that a reference leads to, or NULL. */
static struct unit *follow_reference(struct unit *unit, struct form_value reference,
				     uint64_t *offset)
{
	const struct debug_file *supplement = unit->file->supplement;

	*offset = reference.number;
	switch (reference.form) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata:
		*offset += unit->offset;
		return unit;
	case DW_FORM_ref_addr:
		return debug_file_unit_at(unit->file, *offset);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return supplement ? debug_file_unit_at(supplement, *offset) : NULL;
	default:
		return NULL;
	}
}

struct unit *unit_follow_origin(struct unit *unit, const struct debug_entry *entry,
				uint64_t *offset)
{
	enum field next = entry->fields[FIELD_ORIGIN].form ? FIELD_ORIGIN : FIELD_SPECIFICATION;

	return follow_reference(unit, entry->fields[next], offset);
}

bool unit_read_entry(struct unit *unit, uint64_t offset, struct debug_entry *entry)
{
	struct cursor c = unit_cursor(unit, offset);
	const struct abbreviation *layout;

	abbreviations_load(unit->abbreviations);
	unit_open(unit);
	layout = abbreviations_find(unit->abbreviations, cursor_uleb(&c));
	return layout && !entry_read(c, layout, unit->encoding, entry).overrun;
}

const char *unit_function_name(struct unit *unit, uint64_t offset)
{
	const char *name = NULL;
	struct debug_entry entry;

	for (int i = 0; i < MAX_REFERENCE_CHAIN && unit && unit_read_entry(unit, offset, &entry);
	     i++) {
		const char *linkage_name = unit_string(unit, entry.fields[FIELD_LINKAGE_NAME]);

		if (linkage_name)
			return linkage_name;
		if (!name)
			name = unit_string(unit, entry.fields[FIELD_NAME]);
		unit = unit_follow_origin(unit, &entry, &offset);
	}
	return name;
}

const char *unit_referenced_name(struct unit *unit, struct form_value reference)
{
	uint64_t offset;

	unit = follow_reference(unit, reference, &offset);
	return unit_function_name(unit, offset);
}
