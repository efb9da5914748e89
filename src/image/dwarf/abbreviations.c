#include "image/dwarf/abbreviations.h"

#define MAX_ATTRIBUTES 256
#define ATTRIBUTE_GNU_DISCRIMINATOR 0x2136 /* Which dwarf.h lacks. */

static enum field field_of(uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_sibling:
		return FIELD_SIBLING;
	case DW_AT_name:
		return FIELD_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return FIELD_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_call_origin:
		return FIELD_ORIGIN;
	case DW_AT_specification:
		return FIELD_SPECIFICATION;
	case DW_AT_low_pc:
	case DW_AT_call_return_pc:
		return FIELD_LOW_PC;
	case DW_AT_high_pc:
		return FIELD_HIGH_PC;
	case DW_AT_ranges:
		return FIELD_RANGES;
	case DW_AT_call_file:
		return FIELD_CALL_FILE;
	case DW_AT_call_line:
		return FIELD_CALL_LINE;
	case ATTRIBUTE_GNU_DISCRIMINATOR:
		return FIELD_DISCRIMINATOR;
	case DW_AT_decl_file:
		return FIELD_DECLARED_FILE;
	case DW_AT_decl_line:
		return FIELD_DECLARED_LINE;
	case DW_AT_decl_column:
		return FIELD_DECLARED_COLUMN;
	case DW_AT_call_pc:
		return FIELD_CALL_PC;
	case DW_AT_call_tail_call:
	case DW_AT_GNU_tail_call:
		return FIELD_TAIL_CALL;
	case DW_AT_call_all_calls:
	case DW_AT_call_all_tail_calls:
	case DW_AT_GNU_all_call_sites:
	case DW_AT_GNU_all_tail_call_sites:
		return FIELD_ALL_TAIL_CALLS;
	case DW_AT_stmt_list:
		return FIELD_LINES;
	case DW_AT_comp_dir:
		return FIELD_DIRECTORY;
	case DW_AT_str_offsets_base:
		return FIELD_STRING_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return FIELD_ADDRESS_BASE;
	case DW_AT_rnglists_base:
		return FIELD_RANGE_LIST_BASE;
	case DW_AT_GNU_ranges_base:
		return FIELD_SPLIT_RANGES_BASE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return FIELD_SPLIT_NAME;
	case DW_AT_GNU_dwo_id:
		return FIELD_SPLIT_ID;
	default:
		return FIELD_IGNORED;
	}
}

/* False at the end of the attributes. */
static bool read_step(struct cursor *c, struct encoding encoding, struct attribute_step *step)
{
	uint64_t attribute = cursor_uleb(c);

	step->form = (uint16_t)cursor_uleb(c);
	step->constant = step->form == DW_FORM_implicit_const ? (uint64_t)cursor_sleb(c) : 0;
	step->size = form_size(step->form, encoding);
	step->field = field_of(attribute);
	return attribute || step->form;
}

/* steps has room for MAX_ATTRIBUTES. False at the end of the table. */
static bool read_abbreviation(struct cursor *c, struct encoding encoding,
			      struct attribute_step *steps, struct abbreviation *out)
{
	struct attribute_step step;

	*out = (struct abbreviation){ .code = cursor_uleb(c), .is_plain = true };
	if (!out->code)
		return false;
	out->tag = (uint16_t)cursor_uleb(c);
	out->has_children = cursor_u8(c);
	for (size_t count = 0; read_step(c, encoding, &step); count++) {
		if (count == MAX_ATTRIBUTES)
			return false;
		out->size += step.size;
		/* Most other entries are only ever skipped, which is quicker in fewer steps. */
		if (step.field >= FIELD_DECLARED_FILE && step.field <= FIELD_DECLARED_COLUMN &&
		    out->tag != DW_TAG_subprogram && out->tag != DW_TAG_structure_type &&
		    out->tag != DW_TAG_class_type)
			step.field = FIELD_IGNORED;
		if (step.size == FORM_SIZE_VARIES || step.field == FIELD_SIBLING) {
			out->is_plain = false;
		} else if (step.field == FIELD_IGNORED) {
			out->last_gap += step.size;
			continue;
		}
		out->has_code |= step.field == FIELD_HIGH_PC || step.field == FIELD_RANGES;
		step.gap = out->last_gap;
		out->last_gap = 0;
		steps[out->step_count++] = step;
	}
	return !c->overrun;
}

static int compare_codes(const void *a, const void *b)
{
	return COMPARE(((const struct abbreviation *)a)->code,
		       ((const struct abbreviation *)b)->code);
}

static struct cursor start_reading(const struct abbreviations *table)
{
	struct cursor c = table->source;

	if (!budget_left(table->budget))
		cursor_fail(&c);
	return c;
}

static void charge_reading(const struct abbreviations *table, const struct cursor *c)
{
	if (budget_left(table->budget))
		budget_spend(table->budget, cursor_left(&table->source) - cursor_left(c));
}

void abbreviations_load(struct abbreviations *table)
{
	struct attribute_step steps[MAX_ATTRIBUTES];
	struct abbreviation next;
	bool is_in_order = true;
	struct cursor c;

	if (!once_begin(&table->loading))
		return;
	c = start_reading(table);
	while (read_abbreviation(&c, table->encoding, steps, &next)) {
		next.steps = arena_copy(&table->arena, steps, next.step_count * sizeof(*steps));
		vector_push(&table->by_code, next);
		is_in_order &= next.code == table->by_code.count;
	}
	charge_reading(table, &c);
	if (!is_in_order)
		vector_sort(&table->by_code, compare_codes);
	once_end(&table->loading);
}

void abbreviations_free(struct abbreviations *table)
{
	vector_free(&table->by_code);
	arena_free(&table->arena);
	free(table);
}

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code)
{
	struct abbreviation key = { .code = code };

	if (!table->by_code.count)
		return NULL;
	return bsearch(&key, table->by_code.items, table->by_code.count, sizeof(key),
		       compare_codes);
}

const struct abbreviation *abbreviations_peek(struct abbreviations *table, uint64_t code,
					      struct arena *scratch)
{
	struct attribute_step steps[MAX_ATTRIBUTES];
	struct cursor c = start_reading(table);
	struct abbreviation next;
	bool found = false;

	if (table->is_shared || once_is_done(&table->loading)) {
		abbreviations_load(table);
		return abbreviations_find(table, code);
	}
	while (!found && read_abbreviation(&c, table->encoding, steps, &next))
		found = next.code == code;
	charge_reading(table, &c);
	if (!found)
		return NULL;
	next.steps = arena_copy(scratch, steps, next.step_count * sizeof(*steps));
	return arena_copy(scratch, &next, sizeof(next));
}
