#include "image/dwarf/split.h"

struct request {
	const struct unit *skeleton;
	struct split_unit *split;
};

/* The parts of a .debug_cu_index section. */
struct package_index {
	uint32_t version, column_count, slot_count;
	struct bytes ids, rows, columns, offsets, sizes;
	bool swap;
};

/* Looks for the skeleton's unit in the sections that are loaded. */
static bool adopt_unit(struct split_unit *split, const struct unit *skeleton)
{
	split->file.code = skeleton->file->code;
	debug_file_list_units(&split->file);
	vector_for_each(unit, &split->file.units) {
		unit->skeleton = skeleton;
		unit_open(unit);
		if (unit->split_id == skeleton->split_id)
			split->unit = unit;
	}
	if (!split->unit) {
		debug_file_free(&split->file);
		split->file = (struct debug_file){ 0 };
	}
	return split->unit != NULL;
}

/* With type units, an object has several sections of entries. */
static bool object_has_unit(const struct elf_file *elf, void *wanted)
{
	struct request *request = wanted;
	struct elf_section *first = debug_section_find(elf, DEBUG_INFO, true);
	struct debug_file sections = { 0 };

	debug_file_load(&sections, elf, true);
	for (size_t i = elf->section_count; first && i--;) {
		if (!string_equals(elf->sections[i].name, first->name))
			continue;
		request->split->file = sections;
		request->split->file.sections[DEBUG_INFO] =
			elf_section_bytes(elf, &elf->sections[i]);
		if (adopt_unit(request->split, request->skeleton))
			return true;
	}
	return false;
}

static void find_in_object(const struct split_finder *finder, struct request *request)
{
	const char *name = request->skeleton->split_name, *directory = request->skeleton->directory;
	const char *binary = finder->search->binary_path, *base_name = path_base_name(name);
	struct extra_file *object = &request->split->object;

	object->notes = finder->search->notes;
	object->symfs_path = name[0] == '/' || !directory ? must_strdup(name)
							  : must_format("%s/%s", directory, name);
	extra_file_try(object, extra_file_under_symfs(finder->search, object->symfs_path),
		       object_has_unit, request);
	if (object->elf)
		return;
	extra_file_try(object, extra_file_beside(binary, name), object_has_unit, request);
	extra_file_try(object, extra_file_beside(binary, base_name), object_has_unit, request);
	extra_file_try(object, extra_file_beside(finder->elf->path, base_name), object_has_unit,
		       request);
}

static struct package_index read_package_index(const struct elf_file *elf)
{
	struct cursor c = cursor_over(
		elf_section_bytes(elf, elf_find_section(elf, ".debug_cu_index")), elf->swap);
	struct package_index index = { .swap = elf->swap };
	uint64_t cells;

	index.version = cursor_u32(&c);
	index.column_count = cursor_u32(&c);
	cells = (uint64_t)cursor_u32(&c) * index.column_count;
	index.slot_count = cursor_u32(&c);
	index.ids = cursor_bytes(&c, index.slot_count * (uint64_t)sizeof(uint64_t));
	index.rows = cursor_bytes(&c, index.slot_count * (uint64_t)sizeof(uint32_t));
	index.columns = cursor_bytes(&c, index.column_count * (uint64_t)sizeof(uint32_t));
	index.offsets = cursor_bytes(&c, cells * sizeof(uint32_t));
	index.sizes = cursor_bytes(&c, cells * sizeof(uint32_t));
	return c.overrun ? (struct package_index){ 0 } : index;
}

static uint32_t cell_at(const struct package_index *index, struct bytes table, uint64_t position)
{
	struct cursor c = cursor_at(table, position * sizeof(uint32_t), index->swap);

	return cursor_u32(&c);
}

/* Rows count from 1; 0 if the id has none. */
static uint32_t find_row(const struct package_index *index, uint64_t id)
{
	uint64_t mask = index->slot_count - 1, stride = (id >> 32 & mask) | 1;

	for (uint64_t i = 0; i < index->slot_count; i++) {
		uint64_t slot = (id + i * stride) & mask;
		struct cursor c = cursor_at(index->ids, slot * sizeof(id), index->swap);
		uint32_t row = cell_at(index, index->rows, slot);

		if (!row || cursor_u64(&c) == id)
			return row;
	}
	return 0;
}

static struct bytes *section_of_column(struct debug_file *file, uint32_t column, uint32_t version)
{
	const uint32_t gnu_version = 2;

	switch (column) {
	case DW_SECT_INFO:
		return &file->sections[DEBUG_INFO];
	case DW_SECT_ABBREV:
		return &file->sections[DEBUG_ABBREV];
	case DW_SECT_STR_OFFSETS:
		return &file->sections[DEBUG_STR_OFFSETS];
	case DW_SECT_RNGLISTS:
		return version == gnu_version ? NULL : &file->sections[DEBUG_RNGLISTS];
	default:
		return NULL;
	}
}

static bool find_in_package(const struct elf_file *elf, struct request *request)
{
	struct package_index index = read_package_index(elf);
	uint64_t row = find_row(&index, request->skeleton->split_id);
	struct debug_file *file = &request->split->file;

	if (!row)
		return false;
	debug_file_load(file, elf, true);
	for (uint32_t i = 0; i < index.column_count; i++) {
		uint64_t cell = (row - 1) * index.column_count + i;
		struct bytes *section =
			section_of_column(file, cell_at(&index, index.columns, i), index.version);

		if (section)
			*section = bytes_slice(*section, cell_at(&index, index.offsets, cell),
					       cell_at(&index, index.sizes, cell));
	}
	return adopt_unit(request->split, request->skeleton);
}

/* A package has no id of its own. It is the binary's if it has any of its units. */
static bool is_package_of(const struct elf_file *elf, void *wanted)
{
	const struct debug_file *file = wanted;
	struct package_index index = read_package_index(elf);

	vector_for_each(unit, &file->units) {
		unit_open(unit);
		if (unit->split_name && find_row(&index, unit->split_id))
			return true;
	}
	return false;
}

static void find_package(struct split_finder *finder, struct debug_file *file)
{
	const struct debug_search *search = finder->search;
	const char *binary = search->binary_path ? search->binary_path : finder->elf->path;
	struct extra_file *package = &finder->package;
	AUTO_FREE char *installed = NULL;

	package->notes = search->notes;
	package->symfs_path =
		must_format("%s.dwp", search->recorded_path ? search->recorded_path : binary);
	installed = must_format("/usr/lib/debug/%s", package->symfs_path);
	extra_file_try(package, must_format("%s.dwp", binary), is_package_of, file);
	extra_file_try(package, must_format("%s.dwp", finder->elf->path), is_package_of, file);
	extra_file_try(package, extra_file_under_symfs(search, package->symfs_path), is_package_of,
		       file);
	extra_file_try(package, extra_file_under_symfs(search, installed), is_package_of, file);
}

struct split_unit *split_unit_open(struct split_finder *finder, const struct unit *skeleton)
{
	struct request request = { skeleton, NEW(struct split_unit) };

	if (once_begin(&finder->searching)) {
		find_package(finder, skeleton->file);
		once_end(&finder->searching);
	}
	if (!finder->package.elf || !find_in_package(finder->package.elf, &request))
		find_in_object(finder, &request);
	elf_note_lack_of_memory(request.split->object.elf ?: finder->package.elf,
				finder->search->notes);
	if (request.split->unit)
		return request.split;
	notes_add(finder->search->notes,
		  "%s: inlined functions are left out where a .dwo file is missing or from another "
		  "build; put those files, or their package as %s, beside the binary",
		  finder->elf->path, path_base_name(finder->package.symfs_path));
	split_unit_free(request.split);
	return NULL;
}

void split_unit_free(struct split_unit *split)
{
	if (!split)
		return;
	debug_file_free(&split->file);
	extra_file_free(&split->object);
	free(split);
}
