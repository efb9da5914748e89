/* How DWARF stores one value. */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

/* Which dwarf.h lacks. Its number holds an address's index in the upper half, then an offset. */
#define FORM_LLVM_ADDRX_OFFSET 0x2001

#define FORM_SIZE_VARIES UINT8_MAX
/* For the loops over all entries, whose cursor stays in registers only if no call sees it. */
#define FORM_INLINE static inline __attribute__((always_inline))

/* What the sizes of forms depend on. */
struct encoding {
	uint16_t version;
	uint8_t address_size;
	bool is_64; /* Offsets have 8 bytes. */
};

/* As stored: unit.h makes a string, an address or a reference of it. */
struct form_value {
	uint16_t form; /* 0 if there is no value. */
	union {
		uint64_t number;
		const char *text; /* For DW_FORM_string. */
	};
};

static inline uint8_t encoding_offset_size(struct encoding encoding)
{
	return encoding.is_64 ? 8 : 4;
}

/* In bytes, or FORM_SIZE_VARIES. */
uint8_t form_size(uint16_t form, struct encoding encoding);
/* Reads a form whose size varies. An unknown one fails the cursor. */
struct form_value form_read_varying(struct cursor *c, uint16_t form, struct encoding encoding);

/* Sizes that no number has are skipped and give 0. */
FORM_INLINE uint64_t form_read_number(struct cursor *c, uint8_t size)
{
	uint32_t first, rest;

	switch (size) {
	case 1:
		return cursor_u8(c);
	case 2:
		return cursor_u16(c);
	case 3:
		first = cursor_u8(c);
		rest = cursor_u16(c);
		return c->swap == needs_swap(true) ? first << 16 | rest : rest << 8 | first;
	case 4:
		return cursor_u32(c);
	case 8:
		return cursor_u64(c);
	default:
		cursor_skip(c, size);
		return 0;
	}
}

/* size is form_size() of the form. */
FORM_INLINE struct form_value form_read(struct cursor *c, uint16_t form, uint8_t size,
					struct encoding encoding)
{
	struct form_value value = { .form = form };

	if (size != FORM_SIZE_VARIES) {
		value.number = form_read_number(c, size);
	} else if (form == DW_FORM_exprloc) {
		cursor_skip(c, cursor_uleb(c));
	} else {
		struct cursor copy = *c;

		value = form_read_varying(&copy, form, encoding);
		*c = copy;
	}
	return value;
}

/* Steps past a unit or table that starts with its length, and gives a cursor over the rest. */
struct cursor form_read_contribution(struct cursor *c, bool *is_64);
