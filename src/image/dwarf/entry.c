#include "image/dwarf/entry.h"

struct cursor entry_read(struct cursor c, const struct abbreviation *layout,
			 struct encoding encoding, struct debug_entry *out)
{
	for (size_t i = 0; i < FIELD_COUNT; i++)
		out->fields[i] = (struct form_value){ 0 };
	out->tag = layout->tag;
	for (size_t i = 0; i < layout->step_count; i++) {
		const struct attribute_step *step = &layout->steps[i];

		cursor_skip(&c, step->gap);
		out->fields[step->field] = form_read(&c, step->form, step->size, encoding);
		if (step->form == DW_FORM_implicit_const)
			out->fields[step->field].number = step->constant;
	}
	cursor_skip(&c, layout->last_gap);
	return c;
}
