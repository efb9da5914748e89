#include "image/dwarf/unit_outline.h"

#include "base/sort.h"
#include "image/dwarf/debug_file.h"
#include "image/dwarf/line_table.h"

#define MAX_DEPTH 64 /* Of an entry whose parent is found. */

struct children {
	VECTOR(uint64_t) offsets;
};

struct unit_outline {
	struct once reading_files;
	struct line_table *files;

	pthread_mutex_t lock;
	struct table children, notes; /* Both by the offset of an entry. */
	struct arena arena;
};

static struct unit_outline *outline_of(struct unit *unit)
{
	if (once_begin(&unit->outlining)) {
		unit->outline = NEW(struct unit_outline);
		once_end(&unit->outlining);
	}
	return unit->outline;
}

static struct children *list_children(const struct unit *unit, uint64_t parent)
{
	struct children *children = NEW(struct children);
	struct cursor c = unit_cursor(unit, parent);
	size_t depth = 0;

	do {
		uint64_t offset = unit_offset_of(unit, c.pos), code = cursor_uleb(&c);
		const struct abbreviation *layout =
			code ? abbreviations_find(unit->abbreviations, code) : NULL;
		struct form_value sibling;

		if (!layout) {
			depth = code || !depth ? 0 : depth - 1;
			continue;
		}
		if (depth == 1)
			vector_push(&children->offsets, offset);
		sibling = entry_skip(&c, layout, unit->encoding);
		if (layout->has_children && !(depth && unit_jump_to_sibling(unit, &c, sibling)))
			depth++;
	} while (depth && cursor_left(&c));
	return children;
}

/* The child that is the entry at this offset, or has it inside; 0 if there is none. */
static uint64_t child_around(struct unit *unit, uint64_t parent, uint64_t offset)
{
	struct children *children = table_get(&unit->outline->children, parent);
	size_t count;

	if (!children) {
		children = list_children(unit, parent);
		table_put(&unit->outline->children, parent, children);
	}
	count = count_at_or_below(children->offsets.items, children->offsets.count,
				  sizeof(uint64_t), offset);
	return count ? children->offsets.items[count - 1] : 0;
}

uint64_t unit_outline_parent(struct unit *unit, uint64_t offset)
{
	struct unit_outline *outline = outline_of(unit);
	uint64_t parent = 0, entry = unit->first_entry;

	pthread_mutex_lock(&outline->lock);
	for (unsigned depth = 0; depth < MAX_DEPTH && entry && entry != offset; depth++) {
		parent = entry;
		entry = child_around(unit, parent, offset);
	}
	pthread_mutex_unlock(&outline->lock);
	return entry == offset && parent != unit->first_entry ? parent : 0;
}

const char *unit_outline_file(struct unit *unit, uint64_t number)
{
	struct unit_outline *outline = outline_of(unit);

	if (once_begin(&outline->reading_files)) {
		outline->files = line_table_read_files(unit->skeleton ?: unit);
		once_end(&outline->reading_files);
	}
	return line_table_file(outline->files, number);
}

const char *unit_outline_note(struct unit *unit, uint64_t offset, const char *text)
{
	struct unit_outline *outline = outline_of(unit);
	char *kept;

	pthread_mutex_lock(&outline->lock);
	kept = table_get(&outline->notes, offset);
	if (!kept && text) {
		kept = arena_strdup(&outline->arena, text);
		table_put(&outline->notes, offset, kept);
	}
	pthread_mutex_unlock(&outline->lock);
	return kept;
}

void unit_outline_free(struct unit_outline *outline)
{
	if (!outline)
		return;
	table_for_each(slot, &outline->children) {
		vector_free(&((struct children *)slot->item)->offsets);
		free(slot->item);
	}
	table_free(&outline->children);
	table_free(&outline->notes);
	line_table_free(outline->files);
	arena_free(&outline->arena);
	free(outline);
}
