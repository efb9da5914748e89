#include "image/dwarf/call_sites.h"

#include "base/sort.h"
#include "image/dwarf/debug_file.h"

static bool is_set(struct form_value flag)
{
	return flag.form == DW_FORM_flag_present || (flag.form && flag.number);
}

static void add_site(struct call_sites *sites, struct unit *unit, const struct debug_entry *entry)
{
	const struct form_value *fields = entry->fields;
	struct call_site site = { .is_tail_call = is_set(fields[FIELD_TAIL_CALL]),
				  .is_at_instruction = !fields[FIELD_LOW_PC].form };

	if (!unit_address(unit, fields[site.is_at_instruction ? FIELD_CALL_PC : FIELD_LOW_PC],
			  &site.address))
		return;
	site.address &= ~unit->file->code.mode_bit;
	site.callee = unit_referenced_name(unit, fields[FIELD_ORIGIN]);
	vector_push(&sites->by_address, site);
}

/* c stands at the function's first child. */
static void read_children(struct call_sites *sites, struct unit *unit, struct cursor c)
{
	size_t depth = 1, nested_depth = 0; /* The latter is that of a nested function, or 0. */

	while (depth && cursor_left(&c)) {
		uint64_t code = cursor_uleb(&c);
		const struct abbreviation *layout =
			code ? abbreviations_find(unit->abbreviations, code) : NULL;
		struct debug_entry entry;

		if (!code) {
			if (--depth == nested_depth)
				nested_depth = 0;
			continue;
		}
		if (!layout)
			return;
		if (!nested_depth &&
		    (layout->tag == DW_TAG_call_site || layout->tag == DW_TAG_GNU_call_site)) {
			c = entry_read(c, layout, unit->encoding, &entry);
			add_site(sites, unit, &entry);
		} else {
			entry_skip(&c, layout, unit->encoding);
		}
		if (!nested_depth && layout->has_children && layout->tag == DW_TAG_subprogram)
			nested_depth = depth;
		depth += layout->has_children;
	}
}

struct call_sites *call_sites_read(struct unit *unit, size_t offset)
{
	struct call_sites *sites = NEW(struct call_sites);
	struct cursor c = unit_cursor(unit, offset);
	const struct abbreviation *layout =
		abbreviations_find(unit->abbreviations, cursor_uleb(&c));
	struct debug_entry function;

	if (!layout)
		return sites;
	c = entry_read(c, layout, unit->encoding, &function);
	sites->caller = unit_function_name(unit, offset);
	sites->has_all_tail_calls = is_set(function.fields[FIELD_ALL_TAIL_CALLS]);
	if (layout->has_children)
		read_children(sites, unit, c);
	sort_by_leading_u64(sites->by_address.items, sites->by_address.count,
			    sizeof(struct call_site));
	return sites;
}

void call_sites_free(struct call_sites *sites)
{
	if (sites)
		vector_free(&sites->by_address);
	free(sites);
}

const struct call_site *call_sites_find(const struct call_sites *sites, uint64_t return_address)
{
	const struct call_site *all = sites->by_address.items;
	size_t count =
		count_at_or_below(all, sites->by_address.count, sizeof(*all), return_address);

	/* A tail call's jump may stand right after the call. */
	for (; count && all[count - 1].address == return_address; count--) {
		if (!all[count - 1].is_tail_call && !all[count - 1].is_at_instruction)
			return &all[count - 1];
	}
	return NULL;
}

const struct call_site *call_sites_find_jump(const struct call_sites *sites, uint64_t end)
{
	const struct call_site *all = sites->by_address.items;
	size_t count = count_at_or_below(all, sites->by_address.count, sizeof(*all), end);

	for (; count && end - all[count - 1].address <= LONGEST_JUMP; count--) {
		const struct call_site *site = &all[count - 1];

		if (site->is_tail_call && site->is_at_instruction == (site->address < end))
			return site;
	}
	return NULL;
}
