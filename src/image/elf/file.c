#include "image/elf/file.h"

#include "base/strings.h"
#include "image/elf/relocation.h"
#include "image/elf/section.h"

struct header_table {
	uint64_t offset, count;
	uint16_t entry_size;
};

static struct cursor table_entry(const struct elf_file *elf, struct header_table table,
				 size_t index)
{
	struct cursor c = cursor_at(elf->bytes, table.offset, elf->swap);

	cursor_skip(&c, (uint64_t)index * table.entry_size);
	return c;
}

/* A cut file keeps the entries that are there. */
static size_t entries_present(const struct elf_file *elf, struct header_table table, size_t least)
{
	if (!table.offset || table.entry_size < least)
		return 0;
	return MIN(table.count,
		   bytes_slice(elf->bytes, table.offset, UINT64_MAX).size / table.entry_size);
}

static void read_segments(struct elf_file *elf, struct header_table table)
{
	elf->segment_count =
		entries_present(elf, table, elf->is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
	elf->segments = must_zalloc(elf->segment_count, sizeof(*elf->segments));
	for (size_t i = 0; i < elf->segment_count; i++) {
		struct elf_segment *segment = &elf->segments[i];
		struct cursor c = table_entry(elf, table, i);

		segment->type = cursor_u32(&c);
		if (elf->is_64)
			segment->flags = cursor_u32(&c);
		segment->offset = cursor_word(&c, elf->is_64);
		segment->address = cursor_word(&c, elf->is_64);
		cursor_word(&c, elf->is_64);
		segment->file_size = cursor_word(&c, elf->is_64);
		segment->memory_size = cursor_word(&c, elf->is_64);
		if (!elf->is_64)
			segment->flags = cursor_u32(&c);
		segment->alignment = cursor_word(&c, elf->is_64);
	}
}

static void read_section(const struct elf_file *elf, struct cursor c, struct bytes names,
			 struct elf_section *section)
{
	section->name = bytes_string(names, cursor_u32(&c));
	section->type = cursor_u32(&c);
	section->flags = cursor_word(&c, elf->is_64);
	section->address = cursor_word(&c, elf->is_64);
	section->offset = cursor_word(&c, elf->is_64);
	section->size = cursor_word(&c, elf->is_64);
	section->link = cursor_u32(&c);
	section->info = cursor_u32(&c);
	section->alignment = cursor_word(&c, elf->is_64);
}

/* False if there is not the memory. Unlike that of segments, their number has no small bound. */
static bool read_sections(struct elf_file *elf, struct header_table table, uint32_t names_index)
{
	struct elf_section first, name_section;
	struct bytes names = { 0 };
	size_t count;

	/* Numbers too large for the file header are kept in section 0. */
	read_section(elf, table_entry(elf, table, 0), names, &first);
	if (!table.count)
		table.count = first.size;
	if (names_index == SHN_XINDEX)
		names_index = first.link;
	read_section(elf, table_entry(elf, table, names_index), names, &name_section);
	names = section_stored_bytes(elf, &name_section);

	count = entries_present(elf, table, elf->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
	elf->sections = calloc(MAX(count, 1), sizeof(*elf->sections));
	if (!elf->sections)
		return false;
	elf->section_count = count;
	for (size_t i = 0; i < count; i++)
		read_section(elf, table_entry(elf, table, i), names, &elf->sections[i]);
	return true;
}

struct bytes elf_notes_build_id(struct bytes notes, bool swap)
{
	struct cursor c = cursor_over(notes, swap);

	while (cursor_left(&c)) {
		uint32_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
		struct bytes name = cursor_bytes(&c, name_size), description;

		cursor_skip(&c, -name_size & 3);
		description = cursor_bytes(&c, size);
		if (type == NT_GNU_BUILD_ID && string_equals(bytes_string(name, 0), "GNU"))
			return description;
		cursor_skip(&c, -size & 3);
	}
	return (struct bytes){ 0 };
}

static void find_build_id(struct elf_file *elf)
{
	for (size_t i = 0; i < elf->section_count && !elf->whole_build_id.size; i++) {
		if (elf->sections[i].type == SHT_NOTE)
			elf->whole_build_id = elf_notes_build_id(
				section_stored_bytes(elf, &elf->sections[i]), elf->swap);
	}
	for (size_t i = 0; i < elf->segment_count && !elf->whole_build_id.size; i++) {
		const struct elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_NOTE)
			elf->whole_build_id = elf_notes_build_id(
				bytes_slice(elf->bytes, segment->offset, segment->file_size),
				elf->swap);
	}
	elf->build_id = build_id_from(elf->whole_build_id);
}

/* The second test keeps relocating from depending on a section that itself waits for it. */
static bool is_debug_data(const struct elf_section *section)
{
	return (string_starts_with(section->name, ".debug_") ||
		section_is_gnu_compressed(section)) &&
	       section->type != SHT_SYMTAB && section->type != SHT_REL && section->type != SHT_RELA;
}

static bool is_loaded_code(const struct elf_section *section)
{
	return section->type == SHT_PROGBITS && (section->flags & SHF_ALLOC) &&
	       (section->flags & SHF_EXECINSTR);
}

/* One segment for each loaded section. Those without contents go past the end of the file. */
static void lay_out_relocatable(struct elf_file *elf)
{
	uint64_t free_address = elf->bytes.size;

	elf->segments = must_resize(elf->segments, elf->section_count + 1, sizeof(*elf->segments));
	elf->segment_count = 0;
	for (size_t i = 0; i < elf->section_count; i++) {
		struct elf_section *section = &elf->sections[i];

		if ((section->type == SHT_REL || section->type == SHT_RELA) &&
		    section->info < elf->section_count &&
		    (is_debug_data(&elf->sections[section->info]) ||
		     is_loaded_code(&elf->sections[section->info])))
			elf->sections[section->info].relocations = section;
		if (!(section->flags & SHF_ALLOC))
			continue;
		if (section->type == SHT_NOBITS) {
			section->address = free_address + free_address % 2;
			free_address = section->address + section->size;
			continue;
		}
		section->address = section->offset;
		elf->segments[elf->segment_count++] = (struct elf_segment){
			.type = PT_LOAD,
			.flags = PF_R | (section->flags & SHF_EXECINSTR ? PF_X : 0),
			.offset = section->offset,
			.address = section->address,
			.file_size = section->size,
			.memory_size = section->size,
		};
	}
	elf->imports_address = free_address + -free_address % ELF_IMPORT_SIZE;
}

void elf_adopt_addresses(struct elf_file *debug_file, const struct elf_file *binary)
{
	size_t next = 0;

	/* Stripping keeps the loaded sections, and their order. */
	for (size_t i = 0; debug_file->type == ET_REL && i < debug_file->section_count; i++) {
		struct elf_section *section = &debug_file->sections[i];

		for (size_t j = next; (section->flags & SHF_ALLOC) && j < binary->section_count;
		     j++) {
			if (string_equals(section->name, binary->sections[j].name)) {
				section->address = binary->sections[j].address;
				next = j + 1;
				break;
			}
		}
	}
}

static bool read_headers(struct elf_file *elf, struct error *err)
{
	struct cursor c = cursor_over(elf->bytes, false);
	struct header_table segments, sections;
	uint8_t ident[EI_NIDENT];
	uint16_t names_index;

	cursor_copy(&c, ident, sizeof(ident));
	if (memcmp(ident, ELFMAG, SELFMAG) != 0)
		return error_set(err, ERROR_FORMAT, "%s is not an ELF file", elf->path);
	elf->is_64 = ident[EI_CLASS] == ELFCLASS64;
	elf->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	c.swap = elf->swap = needs_swap(elf->big_endian);
	elf->type = cursor_u16(&c);
	elf->machine = cursor_u16(&c);
	cursor_u32(&c);
	elf->entry = cursor_word(&c, elf->is_64);
	segments.offset = cursor_word(&c, elf->is_64);
	sections.offset = cursor_word(&c, elf->is_64);
	elf->flags = cursor_u32(&c);
	cursor_u16(&c);
	segments.entry_size = cursor_u16(&c);
	segments.count = cursor_u16(&c);
	sections.entry_size = cursor_u16(&c);
	sections.count = cursor_u16(&c);
	names_index = cursor_u16(&c);
	if (c.overrun)
		return error_set(err, ERROR_FORMAT, "%s is cut off inside its ELF header",
				 elf->path);
	read_segments(elf, segments);
	if (!read_sections(elf, sections, names_index))
		return error_no_memory(err, "the section headers of %s", elf->path);
	find_build_id(elf);
	if (elf->type == ET_REL)
		lay_out_relocatable(elf);
	return true;
}

bool elf_open_memory(const char *name, struct bytes bytes, struct elf_file **out, struct error *err)
{
	struct elf_file *elf = NEW(struct elf_file);

	elf->path = must_strdup(name);
	elf->bytes = bytes;
	if (!read_headers(elf, err)) {
		elf_free(elf);
		return false;
	}
	*out = elf;
	return true;
}

bool elf_open(const char *path, struct elf_file **out, struct error *err)
{
	struct mapped_file file;

	if (!file_map(path, &file, err))
		return false;
	if (!elf_open_memory(path, file.bytes, out, err)) {
		file_unmap(&file);
		return false;
	}
	(*out)->file = file;
	return true;
}

void elf_free(struct elf_file *elf)
{
	if (!elf)
		return;
	for (size_t i = 0; i < elf->section_count; i++)
		free((void *)elf->sections[i].unpacked.data);
	file_unmap(&elf->file);
	free(elf->owned_memory);
	free(elf->sections);
	free(elf->segments);
	free(elf->path);
	free(elf);
}

struct elf_section *elf_find_section(const struct elf_file *elf, const char *name)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		struct elf_section *section = &elf->sections[i];

		if (section->type != SHT_NOBITS && section->size &&
		    (section_is_gnu_compressed(section) ? string_equals(section->name + 2, name + 1)
							: string_equals(section->name, name)))
			return section;
	}
	return NULL;
}

struct elf_section *elf_find_section_of_type(const struct elf_file *elf, uint32_t type)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		if (elf->sections[i].type == type)
			return &elf->sections[i];
	}
	return NULL;
}

bool elf_was_made_by(const struct elf_file *elf, const char *words)
{
	struct bytes comment = elf_section_bytes(elf, elf_find_section(elf, ".comment"));

	return comment.size && memmem(comment.data, comment.size, words, strlen(words));
}

const struct elf_segment *elf_find_segment(const struct elf_file *elf, uint32_t type)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		if (elf->segments[i].type == type)
			return &elf->segments[i];
	}
	return NULL;
}

struct bytes elf_bytes_at(const struct elf_file *elf, uint64_t address)
{
	for (size_t i = 0; elf->type == ET_REL && i < elf->section_count; i++) {
		struct elf_section *section = &elf->sections[i];
		uint64_t inside = address - section->address;

		if (is_loaded_code(section) && inside < section->size)
			return bytes_slice(elf_section_bytes(elf, section), inside, UINT64_MAX);
	}
	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];
		uint64_t inside = address - segment->address;

		if (segment->type == PT_LOAD && inside < segment->file_size)
			return bytes_slice(elf->bytes, segment->offset + inside,
					   segment->file_size - inside);
	}
	return (struct bytes){ 0 };
}

bool elf_has_code_section_at(const struct elf_file *elf, uint64_t address)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		if ((elf->sections[i].flags & SHF_EXECINSTR) &&
		    address - elf->sections[i].address < elf->sections[i].size)
			return true;
	}
	return false;
}

bool elf_address_to_offset(const struct elf_file *elf, uint64_t address, uint64_t *offset)
{
	struct bytes loaded = elf_bytes_at(elf, address);

	*offset = (uintptr_t)loaded.data - (uintptr_t)elf->bytes.data;
	return *offset < elf->bytes.size;
}

bool elf_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];

		if (segment->type == PT_LOAD && offset - segment->offset < segment->file_size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	/* Older versions of `perf inject --jit` write no segments. */
	for (size_t i = 0; !elf->segment_count && i < elf->section_count; i++) {
		const struct elf_section *section = &elf->sections[i];

		if (is_loaded_code(section) && offset - section->offset < section->size) {
			*address = section->address + (offset - section->offset);
			return true;
		}
	}
	return false;
}
