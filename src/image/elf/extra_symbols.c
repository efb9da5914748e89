#include "image/elf/extra_symbols.h"

#include "base/strings.h"
#include "image/elf/layout.h"

struct symbol_reader {
	const struct elf_file *elf;
	struct cursor entries;
	struct bytes names;
	struct elf_symbol entry;
	const char *name;
};

static struct symbol_reader read_section(const struct elf_file *elf, uint32_t type)
{
	struct elf_section *section = elf_find_section_of_type(elf, type);
	struct symbol_reader reader = { .elf = elf };

	if (section && section->link < elf->section_count) {
		reader.entries = cursor_over(elf_section_bytes(elf, section), elf->swap);
		reader.names = elf_section_bytes(elf, &elf->sections[section->link]);
	}
	return reader;
}

static bool next_symbol(struct symbol_reader *reader)
{
	reader->entry = elf_read_symbol(reader->elf, &reader->entries);
	reader->name = bytes_string(reader->names, reader->entry.name);
	return !reader->entries.overrun;
}

static bool is_function(const struct symbol_reader *reader)
{
	return (reader->entry.type == STT_FUNC || reader->entry.type == STT_GNU_IFUNC) &&
	       *reader->name;
}

static void add_function(struct symtab *tab, const struct symbol_reader *reader, uint64_t start)
{
	const struct elf_symbol *entry = &reader->entry;
	bool is_thumb = reader->elf->machine == EM_ARM && (start & 1);

	start -= is_thumb;
	if (entry->section != SHN_UNDEF && start + entry->size > start)
		vector_push(&tab->symbols, (struct symbol){
						   .start = start,
						   .end = start + entry->size,
						   .name = reader->name,
						   .binding = symbol_binding_of(entry->binding),
						   .is_thumb = is_thumb,
					   });
}

void symtab_add_sectionless(struct symtab *tab, const struct elf_file *elf)
{
	struct dynamic_symbols table = elf_dynamic_symbols(elf);
	struct symbol_reader reader = { elf, cursor_over(table.symbols, elf->swap),
					.names = table.names };

	while (next_symbol(&reader)) {
		if (is_function(&reader))
			add_function(tab, &reader, reader.entry.value);
	}
}

void symtab_add_descriptors(struct symtab *tab, const struct elf_file *elf, uint32_t section_type,
			    const struct elf_file *image)
{
	struct elf_section *opd =
		image->machine == EM_PPC64 ? elf_find_section(image, ".opd") : NULL;
	struct symbol_reader reader;

	if (!opd || image->type == ET_REL)
		return;
	for (reader = read_section(elf, section_type); next_symbol(&reader);) {
		struct cursor c = cursor_at(elf_section_bytes(image, opd),
					    reader.entry.value - opd->address, image->swap);
		uint64_t start = cursor_u64(&c);

		if (start && is_function(&reader))
			add_function(tab, &reader, start);
	}
}

void symtab_add_imports(struct symtab *tab, const struct elf_file *elf)
{
	struct symbol_reader reader = read_section(elf, SHT_SYMTAB);

	for (uint64_t number = 0; next_symbol(&reader); number++) {
		uint64_t start = elf_import_address(elf, number);

		if (reader.entry.section == SHN_UNDEF && *reader.name)
			vector_push(&tab->symbols, (struct symbol){ .start = start,
								    .end = start + ELF_IMPORT_SIZE,
								    .name = reader.name });
	}
}

/* An undefined function has its stub's address as its value. */
void symtab_add_mips_stubs(struct symtab *tab, const struct elf_file *elf)
{
	const struct elf_section *stubs =
		elf->machine == EM_MIPS ? elf_find_section(elf, ".MIPS.stubs") : NULL;

	if (!stubs)
		return;
	for (struct symbol_reader reader = read_section(elf, SHT_DYNSYM); next_symbol(&reader);) {
		AUTO_FREE char *name = NULL;

		if (!is_function(&reader) || reader.entry.value - stubs->address >= stubs->size)
			continue;
		name = must_format("%s@plt", reader.name);
		vector_push(&tab->symbols, (struct symbol){
						   .start = reader.entry.value,
						   .end = stubs->address + stubs->size,
						   .name = arena_strdup(&tab->names, name),
						   .binding = SYMBOL_GLOBAL,
						   .is_unsized = true,
					   });
	}
}

uint64_t elf_symbol_address(const struct elf_file *elf, const char *name)
{
	for (struct symbol_reader reader = read_section(elf, SHT_SYMTAB); next_symbol(&reader);) {
		if (reader.entry.section != SHN_UNDEF && string_equals(reader.name, name))
			return reader.entry.value;
	}
	return 0;
}
