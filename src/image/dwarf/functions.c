#include "image/dwarf/functions.h"

#include "image/dwarf/debug_file.h"
#include "image/dwarf/declarations.h"
#include "image/dwarf/extent.h"

/* In the depths of a function's entries: what is below belongs to a nested function. */
#define NO_SCOPE UINT32_MAX

/* Of one function: itself, then its inlined calls in the order of their entries. */
struct scopes {
	VECTOR(struct scope) list;
	struct range_index index;
};

/* Gives the sibling reference. */
static struct form_value add_function(struct function_list *list, const struct unit *unit,
				      struct cursor *c, const struct abbreviation *layout,
				      size_t offset)
{
	size_t ranges_before = list->index.ranges.count;
	struct debug_entry entry;

	*c = entry_read(*c, layout, unit->encoding, &entry);
	extent_add_ranges(unit, entry_extent(&entry), &list->index, list->functions.count);
	if (list->index.ranges.count > ranges_before)
		vector_add(&list->functions)->entry = offset;
	return entry.fields[FIELD_SIBLING];
}

static void list_functions(struct function_list *list, const struct unit *unit, bool may_skip)
{
	struct cursor c = unit_cursor(unit, unit->first_entry);

	abbreviations_load(unit->abbreviations);
	while (cursor_left(&c)) {
		const uint8_t *start = c.pos;
		uint64_t code = cursor_uleb(&c);
		const struct abbreviation *layout;
		struct form_value sibling;

		if (!code)
			continue;
		layout = abbreviations_find(unit->abbreviations, code);
		if (!layout)
			break;
		if (layout->tag == DW_TAG_subprogram && layout->has_code)
			sibling = add_function(list, unit, &c, layout, unit_offset_of(unit, start));
		else
			sibling = entry_skip(&c, layout, unit->encoding);
		if (sibling.form && may_skip && layout->tag != DW_TAG_namespace &&
		    layout->tag != DW_TAG_module)
			list->has_skipped_entries |= unit_jump_to_sibling(unit, &c, sibling);
	}
	range_index_finish(&list->index);
}

static struct dwarf_function *find_function(struct function_list *list, const struct unit *unit,
					    bool may_skip, uint64_t address)
{
	uint32_t number;

	if (once_begin(&list->listing)) {
		list_functions(list, unit, may_skip);
		once_end(&list->listing);
	}
	if (!range_index_find(&list->index, address, &number))
		return NULL;
	return &list->functions.items[number];
}

/* Gives the new scope's number. */
static uint32_t add_call(struct scopes *scopes, const struct unit *unit,
			 const struct debug_entry *entry, size_t offset, uint32_t caller)
{
	uint32_t number = (uint32_t)scopes->list.count;
	struct scope *scope = vector_add(&scopes->list);
	const struct form_value *file = &entry->fields[FIELD_CALL_FILE];

	scope->entry = offset;
	scope->caller_distance = number - caller;
	scope->call_file = file->form ? (uint32_t)file->number : UINT32_MAX;
	scope->call_line = (uint32_t)entry->fields[FIELD_CALL_LINE].number;
	scope->call_discriminator = (uint32_t)entry->fields[FIELD_DISCRIMINATOR].number;
	extent_add_ranges(unit, entry_extent(entry), &scopes->index, number);
	return number;
}

static bool may_hold_calls(uint16_t tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* c stands at the function's first child. */
static void read_calls(struct scopes *scopes, const struct unit *unit, struct cursor c)
{
	VECTOR(uint32_t) open = { 0 }; /* The scope at each depth. */

	vector_push(&open, 0);
	while (open.count && cursor_left(&c)) {
		size_t offset = unit_offset_of(unit, c.pos);
		uint64_t code = cursor_uleb(&c);
		uint32_t scope = *vector_last(&open);
		const struct abbreviation *layout;

		if (!code) {
			open.count--;
			continue;
		}
		layout = abbreviations_find(unit->abbreviations, code);
		if (!layout)
			break;
		if (layout->tag == DW_TAG_inlined_subroutine && scope != NO_SCOPE) {
			struct debug_entry entry;

			c = entry_read(c, layout, unit->encoding, &entry);
			scope = add_call(scopes, unit, &entry, offset, scope);
		} else {
			struct form_value sibling = entry_skip(&c, layout, unit->encoding);

			if (!may_hold_calls(layout->tag) && unit_jump_to_sibling(unit, &c, sibling))
				continue;
			if (layout->tag == DW_TAG_subprogram)
				scope = NO_SCOPE;
		}
		if (layout->has_children)
			vector_push(&open, scope);
	}
	vector_free(&open);
}

static struct scopes *read_scopes(const struct unit *unit, size_t offset)
{
	struct scopes *scopes = NEW(struct scopes);
	struct cursor c = unit_cursor(unit, offset);
	const struct abbreviation *layout =
		abbreviations_find(unit->abbreviations, cursor_uleb(&c));

	vector_add(&scopes->list)->entry = offset;
	if (layout && layout->has_children) {
		entry_skip(&c, layout, unit->encoding);
		read_calls(scopes, unit, c);
	}
	range_index_finish(&scopes->index);
	return scopes;
}

static void free_scopes(struct scopes *scopes)
{
	if (!scopes)
		return;
	vector_free(&scopes->list);
	range_index_free(&scopes->index);
	free(scopes);
}

/* A lock for each function would cost more than the rare race that two threads both run. */
static struct scopes *scopes_of(const struct unit *unit, struct dwarf_function *function)
{
	struct scopes *known = atomic_load(&function->scopes), *fresh;

	if (known)
		return known;
	fresh = read_scopes(unit, function->entry);
	if (atomic_compare_exchange_strong(&function->scopes, &known, fresh))
		return fresh;
	free_scopes(fresh);
	return known;
}

static struct dwarf_function *function_at(struct functions *functions, uint64_t address)
{
	const struct unit *unit = functions->unit;
	struct dwarf_function *function = find_function(&functions->outer, unit, true, address);

	if (!function && functions->outer.has_skipped_entries)
		function = find_function(&functions->all, unit, false, address);
	return function;
}

const struct call_sites *functions_call_sites(struct functions *functions, uint64_t address)
{
	struct dwarf_function *function = function_at(functions, address);
	struct call_sites *known = function ? atomic_load(&function->call_sites) : NULL, *fresh;

	if (known || !function)
		return known;
	fresh = call_sites_read(functions->unit, function->entry);
	if (atomic_compare_exchange_strong(&function->call_sites, &known, fresh))
		return fresh;
	call_sites_free(fresh);
	return known;
}

struct scope *functions_find(struct functions *functions, uint64_t address)
{
	struct dwarf_function *function = function_at(functions, address);
	struct scopes *scopes;
	uint32_t number = 0;

	if (!function)
		return NULL;
	scopes = scopes_of(functions->unit, function);
	range_index_find(&scopes->index, address, &number);
	return &scopes->list.items[number];
}

static void free_list(struct function_list *list)
{
	vector_for_each(function, &list->functions) {
		free_scopes(function->scopes);
		call_sites_free(function->call_sites);
	}
	vector_free(&list->functions);
	range_index_free(&list->index);
}

void functions_free(struct functions *functions)
{
	free_list(&functions->outer);
	free_list(&functions->all);
}

const char *scope_name(const struct functions *functions, struct scope *scope)
{
	const char *name = atomic_load_explicit(&scope->name, memory_order_acquire);

	if (!name) {
		name = unit_function_name(functions->unit, scope->entry);
		atomic_store_explicit(&scope->name, name, memory_order_release);
	}
	return name;
}

uint32_t scope_declaration(const struct functions *functions, struct scope *scope)
{
	uint32_t number = atomic_load_explicit(&scope->declaration, memory_order_relaxed);

	if (!number) {
		number = declaration_number(functions->unit, scope->entry);
		atomic_store_explicit(&scope->declaration, number, memory_order_relaxed);
	}
	return number;
}
