#include "image/dwarf/debug_info.h"

#include "image/dwarf/declarations.h"
#include "image/dwarf/functions.h"
#include "image/dwarf/line_table.h"
#include "image/dwarf/split.h"
#include "image/dwarf/supplement.h"
#include "image/dwarf/unit_index.h"

/* What lookups have read of one unit. */
struct unit_contents {
	struct once opening, reading_lines;
	struct split_unit *split;
	struct functions functions;
	struct line_table *lines;
};

struct debug_info {
	const struct elf_file *elf;
	struct debug_search search;
	struct arena search_strings;
	struct elf_section *sections[DEBUG_SECTION_COUNT], *lines;
	bool is_inflated_in_part[DEBUG_SECTION_COUNT];
	struct split_finder split_finder;

	struct once indexing, checking_lines;
	struct debug_file file, supplement;
	struct extra_file supplement_file;
	struct range_index unit_index;
	struct unit_contents *contents; /* One for each of file.units. */
};

static void keep_string(struct debug_info *info, const char **text)
{
	*text = *text && **text ? arena_strdup(&info->search_strings, *text) : NULL;
}

bool debug_info_is_in(const struct elf_file *elf)
{
	return debug_section_find(elf, DEBUG_INFO, false) != NULL;
}

struct debug_info *debug_info_open(const struct elf_file *elf, const struct debug_search *search)
{
	struct debug_info *info;

	if (!debug_info_is_in(elf))
		return NULL;
	info = NEW(struct debug_info);
	info->elf = elf;
	info->search = *search;
	keep_string(info, &info->search.symfs);
	keep_string(info, &info->search.binary_path);
	keep_string(info, &info->search.recorded_path);
	for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++) {
		info->sections[which] = debug_section_find(elf, which, false);
		info->is_inflated_in_part[which] = debug_section_is_inflated_in_part(elf, which);
	}
	info->lines = debug_lines_find(elf, false);
	info->split_finder.elf = elf;
	info->split_finder.search = &info->search;
	supplement_find(&info->supplement_file, elf, &info->search);
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	for (size_t i = 0; i < info->file.units.count; i++) {
		functions_free(&info->contents[i].functions);
		line_table_free(info->contents[i].lines);
		split_unit_free(info->contents[i].split);
	}
	free(info->contents);
	range_index_free(&info->unit_index);
	debug_file_free(&info->file);
	debug_file_free(&info->supplement);
	extra_file_free(&info->supplement_file);
	extra_file_free(&info->split_finder.package);
	arena_free(&info->search_strings);
	free(info);
}

static void note_if_damaged(const struct debug_info *info, const struct elf_section *section,
			    size_t size)
{
	if (section && !size && !section->lacks_memory)
		notes_add(info->search.notes,
			  "%s: section %s is damaged, so source lines may be missing; "
			  "fetch the file again",
			  info->elf->path, section->name);
}

static void check_lines(struct debug_info *info)
{
	if (!once_begin(&info->checking_lines))
		return;
	note_if_damaged(info, info->lines, elf_section_bytes(info->elf, info->lines).size);
	elf_note_lack_of_memory(info->elf, info->search.notes);
	once_end(&info->checking_lines);
}

static void build_index(struct debug_info *info)
{
	debug_file_load(&info->file, info->elf, false);
	if (info->supplement_file.elf) {
		debug_file_load(&info->supplement, info->supplement_file.elf, false);
		debug_file_list_units(&info->supplement);
		info->file.supplement = &info->supplement;
	}
	elf_note_lack_of_memory(info->elf, info->search.notes);
	elf_note_lack_of_memory(info->supplement_file.elf, info->search.notes);
	debug_file_list_units(&info->file);
	for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++)
		note_if_damaged(info, info->sections[which], info->file.sections[which].size);
	unit_index_build(&info->unit_index, &info->file);
	info->contents = must_zalloc(info->file.units.count, sizeof(*info->contents));
	once_end(&info->indexing);
}

/* NULL for a section that indexing does not need whole. */
static struct elf_section *needed_section(const struct debug_info *info, enum debug_section which)
{
	return info->is_inflated_in_part[which] ? NULL : info->sections[which];
}

static void share_inflating(struct debug_info *info, bool with_lines)
{
	elf_section_prepare(info->elf, needed_section(info, DEBUG_INFO));
	/* Only the entries are larger than the lines. */
	if (with_lines)
		elf_section_prepare(info->elf, info->lines);
	for (enum debug_section which = DEBUG_INFO + 1; which < DEBUG_SECTION_COUNT; which++)
		elf_section_prepare(info->elf, needed_section(info, which));
}

void debug_info_prepare(struct debug_info *info, bool with_lines)
{
	share_inflating(info, with_lines);
	for (enum debug_section which = 0; which < DEBUG_SECTION_COUNT; which++) {
		if (!elf_section_is_ready(needed_section(info, which)))
			return;
	}
	if (once_try_begin(&info->indexing))
		build_index(info);
}

static void read_lines(struct unit_contents *contents, const struct unit *unit)
{
	contents->lines = line_table_read(unit);
	once_end(&contents->reading_lines);
}

static void open_contents(struct debug_info *info, struct unit_contents *contents,
			  struct unit *unit)
{
	abbreviations_load(unit->abbreviations);
	unit_open(unit);
	if (unit->split_name)
		contents->split = split_unit_open(&info->split_finder, unit);
	/* A skeleton may have a copy of the inlined calls. */
	contents->functions.unit = contents->split ? contents->split->unit : unit;
	once_end(&contents->opening);
}

static void add_frames(struct unit_contents *contents, struct scope *scope,
		       struct source_frame frame, enum chain_detail detail,
		       struct source_chain *out)
{
	size_t depth = 0;

	for (struct scope *outer = scope; outer; outer = scope_caller(outer))
		depth++;
	for (; scope; scope = scope_caller(scope), depth--) {
		if (depth <= MAX_INLINE_DEPTH) {
			frame.function = scope_name(&contents->functions, scope);
			if (detail & CHAIN_DECLARATIONS)
				frame.declaration = scope_declaration(&contents->functions, scope);
			frame.scope =
				(detail & CHAIN_SCOPES) && depth > 1
					? declaration_scope(contents->functions.unit, scope->entry)
					: NULL;
			out->frames[out->count++] = frame;
		}
		if (!(detail & CHAIN_LINES))
			continue;
		if (depth > 1)
			frame.file = line_table_file(contents->lines, scope->call_file);
		frame.line = scope->call_line;
		frame.discriminator = scope->call_discriminator;
	}
}

static void look_in_unit(struct debug_info *info, size_t position, uint64_t address,
			 enum chain_detail detail, struct source_chain *out)
{
	struct unit_contents *contents = &info->contents[position];
	struct unit *unit = &info->file.units.items[position];
	struct source_frame frame = { 0 };
	struct scope *scope;
	bool wants_lines = detail & CHAIN_LINES, has_line;

	if (once_begin(&contents->opening))
		open_contents(info, contents, unit);
	/* Of two threads that arrive together, one reads the lines and one the functions. */
	if (wants_lines && once_try_begin(&contents->reading_lines))
		read_lines(contents, unit);
	scope = functions_find(&contents->functions, address);
	if (wants_lines && once_begin(&contents->reading_lines))
		read_lines(contents, unit);
	has_line = wants_lines && line_table_find(contents->lines, address, &frame);
	if (scope)
		add_frames(contents, scope, frame, detail, out);
	else if (has_line)
		out->frames[out->count++] = frame;
}

static void wait_for_index(struct debug_info *info, bool with_lines)
{
	if (!once_is_done(&info->indexing)) {
		share_inflating(info, with_lines);
		if (once_begin(&info->indexing))
			build_index(info);
	}
}

const struct call_sites *debug_info_call_sites(struct debug_info *info, uint64_t address)
{
	struct unit_contents *contents;
	size_t position;

	wait_for_index(info, false);
	if (!unit_index_find(&info->unit_index, address, &position))
		return NULL;
	contents = &info->contents[position];
	if (once_begin(&contents->opening))
		open_contents(info, contents, &info->file.units.items[position]);
	return functions_call_sites(&contents->functions, address);
}

void debug_info_lookup(struct debug_info *info, uint64_t address, struct source_chain *out)
{
	debug_info_describe(info, address, CHAIN_LINES, out);
}

void debug_info_describe(struct debug_info *info, uint64_t address, enum chain_detail detail,
			 struct source_chain *out)
{
	size_t position;

	/* A declaration names its file by a number in the table of lines. */
	wait_for_index(info, detail != 0);
	if (detail)
		check_lines(info);
	out->count = 0;
	if (unit_index_find(&info->unit_index, address, &position))
		look_in_unit(info, position, address, detail, out);
	if (!budget_left(&info->file.budget))
		notes_add(
			info->search.notes,
			"%s: its debug data is damaged and was read only in part, so source lines may be missing; fetch the file again",
			info->elf->path);
}

void debug_info_extra_files(const struct debug_info *info, debug_extra_file_fn *visit,
			    void *context)
{
	extra_file_visit(&info->supplement_file, visit, context);
	extra_file_visit(&info->split_finder.package, visit, context);
	for (size_t i = 0; i < info->file.units.count; i++) {
		if (info->contents[i].split)
			extra_file_visit(&info->contents[i].split->object, visit, context);
	}
}
