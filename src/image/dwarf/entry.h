/* Reading and skipping the entries (DIEs) of a unit. */
#pragma once

#include "image/dwarf/abbreviations.h"

struct debug_entry {
	struct form_value fields[FIELD_COUNT];
	uint16_t tag;
};

/* c stands after the entry's code. Gives a cursor past the entry. */
struct cursor entry_read(struct cursor c, const struct abbreviation *layout,
			 struct encoding encoding, struct debug_entry *out);

/* Gives the entry's sibling reference, if it has one. */
FORM_INLINE struct form_value entry_skip(struct cursor *c, const struct abbreviation *layout,
					 struct encoding encoding)
{
	struct form_value sibling = { 0 };

	if (layout->is_plain) {
		cursor_skip(c, layout->size);
		return sibling;
	}
	for (size_t i = 0; i < layout->step_count; i++) {
		const struct attribute_step *step = &layout->steps[i];

		cursor_skip(c, step->gap);
		if (step->field == FIELD_SIBLING)
			sibling = form_read(c, step->form, step->size, encoding);
		else if (step->size == FORM_SIZE_VARIES)
			form_read(c, step->form, FORM_SIZE_VARIES, encoding);
		else
			cursor_skip(c, step->size);
	}
	cursor_skip(c, layout->last_gap);
	return sibling;
}
