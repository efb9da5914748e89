/* A compilation unit, and what the values in its entries mean. */
#pragma once

#include "image/dwarf/entry.h"
#include "image/dwarf/range_index.h"

/* From a call to its abstract function to a declaration takes a few, with LTO a few more. */
#define MAX_REFERENCE_CHAIN 16

/* So much of each unit is there before it is inflated: enough for most first entries. */
#define UNIT_HEAD_SIZE 512

struct debug_file;

/* The code of an entry: from low to high, or a list. */
struct extent {
	struct form_value low, high, list;
};

struct unit {
	struct debug_file *file;
	size_t offset, first_entry, end; /* In .debug_info. */
	struct encoding encoding;
	uint8_t type;
	struct abbreviations *abbreviations;
	uint64_t split_id;
	const struct unit *skeleton; /* Of a split unit; it has the addresses. */

	struct once inflating;

	/* From the first entry. */
	struct once opening;
	struct extent extent;
	struct form_value lines; /* A partial unit has none, but it has a list of files. */
	struct form_value file_list;
	const char *directory, *split_name; /* Or NULL. */
	uint64_t base_address;
	uint64_t string_base, address_base, range_list_base, split_ranges_base;

	struct once outlining;
	struct unit_outline *outline;
};

static inline struct extent entry_extent(const struct debug_entry *entry)
{
	return (struct extent){ entry->fields[FIELD_LOW_PC], entry->fields[FIELD_HIGH_PC],
				entry->fields[FIELD_RANGES] };
}

/* Reads the first entry, if nobody has. The functions below need that. */
void unit_open(struct unit *unit);
/* From an offset of .debug_info to the end of the unit, which it inflates if need be. */
struct cursor unit_cursor(const struct unit *unit, uint64_t offset);

/* NULL for an absent or empty one. */
const char *unit_string(const struct unit *unit, struct form_value value);
uint64_t unit_indexed_address(const struct unit *unit, uint64_t index);
/* False if the value is no address. */
bool unit_address(const struct unit *unit, struct form_value value, uint64_t *address);

static inline bool value_is_local_reference(struct form_value value)
{
	return value.form >= DW_FORM_ref1 && value.form <= DW_FORM_ref_udata;
}

/* It opens the unit. False if there is no sound entry. */
bool unit_read_entry(struct unit *unit, uint64_t offset, struct debug_entry *entry);
/* The unit of the entry that this one completes, and that entry's offset; NULL if there is none. */
struct unit *unit_follow_origin(struct unit *unit, const struct debug_entry *entry,
				uint64_t *offset);

/* The linkage name, or else the name, of the function with its entry at this offset; or NULL. */
const char *unit_function_name(struct unit *unit, uint64_t offset);
/* The same for the entry that a value refers to. */
const char *unit_referenced_name(struct unit *unit, struct form_value reference);
