/* The layouts of debug entries, boiled down to what reading or skipping one takes. */
#pragma once

#include "base/arena.h"
#include "base/once.h"
#include "base/vector.h"
#include "image/dwarf/budget.h"
#include "image/dwarf/form.h"

/* The attributes that are of use here. */
enum field {
	FIELD_IGNORED,
	FIELD_SIBLING,
	FIELD_NAME,
	FIELD_LINKAGE_NAME,
	FIELD_ORIGIN,
	FIELD_SPECIFICATION,
	FIELD_LOW_PC,
	FIELD_HIGH_PC,
	FIELD_RANGES,
	FIELD_CALL_FILE,
	FIELD_CALL_LINE,
	FIELD_DISCRIMINATOR,
	FIELD_DECLARED_FILE,
	FIELD_DECLARED_LINE,
	FIELD_DECLARED_COLUMN,
	/* Of call sites, which have their return address in LOW_PC and their callee in ORIGIN. */
	FIELD_CALL_PC,
	FIELD_TAIL_CALL,
	FIELD_ALL_TAIL_CALLS, /* Of their function. */
	/* Of a unit's first entry. */
	FIELD_LINES,
	FIELD_DIRECTORY,
	FIELD_STRING_BASE,
	FIELD_ADDRESS_BASE,
	FIELD_RANGE_LIST_BASE,
	FIELD_SPLIT_RANGES_BASE,
	FIELD_SPLIT_NAME,
	FIELD_SPLIT_ID,
	FIELD_COUNT,
};

/* One value to read. Ignored values of a fixed size have no step: they are in a gap. */
struct attribute_step {
	uint64_t constant; /* For DW_FORM_implicit_const. */
	uint16_t gap;	   /* Bytes before the value. */
	uint16_t form;
	uint8_t size, field;
};

struct abbreviation {
	uint64_t code;
	const struct attribute_step *steps;
	uint16_t step_count;
	uint16_t last_gap;
	uint16_t size; /* Of all values, if is_plain. */
	uint16_t tag;
	bool is_plain; /* Of a fixed size, and with no sibling reference. */
	bool has_children, has_code;
};

/* One table of .debug_abbrev, which units may share. */
struct abbreviations {
	struct cursor source;
	struct encoding encoding;
	struct budget *budget;
	bool is_shared;
	struct once loading;
	VECTOR(struct abbreviation) by_code;
	struct arena arena;
};

void abbreviations_load(struct abbreviations *table);
void abbreviations_free(struct abbreviations *table);

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code);

/* NULL for an unknown code. The table must be loaded. */
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table,
							    uint64_t code)
{
	if (code - 1 < table->by_code.count && table->by_code.items[code - 1].code == code)
		return &table->by_code.items[code - 1];
	return abbreviations_search(table, code);
}

/* Finds one without loading the table, unless that pays. The result may live in scratch. */
const struct abbreviation *abbreviations_peek(struct abbreviations *table, uint64_t code,
					      struct arena *scratch);
