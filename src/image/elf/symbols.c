#include "base/strings.h"
#include "image/symtab.h"

/* ld names a ppc64 call stub GROUP.plt_call.NAME@VERSION. */
#define PPC64_STUB_MARK ".plt_call."

struct elf_symbol elf_read_symbol(const struct elf_file *elf, struct cursor *c)
{
	struct elf_symbol symbol = { .name = cursor_u32(c) };
	uint8_t info;

	if (!elf->is_64) {
		symbol.value = cursor_u32(c);
		symbol.size = cursor_u32(c);
	}
	info = cursor_u8(c);
	symbol.type = ELF64_ST_TYPE(info);
	symbol.binding = ELF64_ST_BIND(info);
	symbol.other = cursor_u8(c);
	symbol.section = cursor_u16(c);
	if (elf->is_64) {
		symbol.value = cursor_u64(c);
		symbol.size = cursor_u64(c);
	}
	return symbol;
}

enum symbol_binding symbol_binding_of(uint8_t elf_binding)
{
	if (elf_binding == STB_WEAK)
		return SYMBOL_WEAK;
	return elf_binding == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;
}

static bool is_code(const struct elf_file *elf, const struct elf_symbol *symbol)
{
	return (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
		symbol->type == STT_NOTYPE) &&
	       symbol->section < MIN(elf->section_count, SHN_LORESERVE) &&
	       (elf->sections[symbol->section].flags & SHF_EXECINSTR);
}

static bool is_variable(const struct elf_file *elf, const struct elf_symbol *symbol)
{
	return symbol->type == STT_OBJECT && symbol->size && symbol->section &&
	       symbol->section < MIN(elf->section_count, SHN_LORESERVE);
}

static bool is_function_name(const struct elf_symbol *symbol, const char *name)
{
	if (!name[0] || string_starts_with(name, ".L"))
		return false;
	return symbol->type != STT_NOTYPE || (name[0] != '$' && !string_starts_with(name, "L0\1"));
}

static const char *stub_name(struct symtab *tab, const char *name)
{
	const char *mark = strstr(name, PPC64_STUB_MARK);
	AUTO_FREE char *renamed = NULL;

	if (!mark)
		return name;
	name = mark + strlen(PPC64_STUB_MARK);
	renamed = must_format("%.*s@plt", (int)strcspn(name, "@"), name);
	return arena_strdup(&tab->names, renamed);
}

static void add_symbol(struct symtab *tab, const struct elf_file *elf,
		       const struct elf_symbol *entry, const char *name)
{
	const struct elf_section *section = &elf->sections[entry->section];
	struct symbol symbol = {
		.start = entry->value + (elf->type == ET_REL ? section->address : 0),
		.name = entry->type == STT_NOTYPE ? stub_name(tab, name) : name,
		.binding = symbol_binding_of(entry->binding),
		.is_unsized = !entry->size,
		.is_label = entry->type == STT_NOTYPE,
		.is_thumb =
			elf->machine == EM_ARM && entry->type != STT_OBJECT && (entry->value & 1),
		.is_ifunc = entry->type == STT_GNU_IFUNC,
	};

	symbol.start -= symbol.is_thumb;
	symbol.end = entry->size ? symbol.start + entry->size : section->address + section->size;
	if (symbol.start < symbol.end && symbol.start >= section->address)
		vector_push(&tab->symbols, symbol);
}

static bool add_symbols(struct symtab *tab, const struct elf_file *elf, uint32_t section_type,
			bool of_code)
{
	struct elf_section *section = elf_find_section_of_type(elf, section_type);
	size_t before = tab->symbols.count;
	struct bytes names;
	struct cursor c;

	if (!section || section->link >= elf->section_count)
		return false;
	names = elf_section_bytes(elf, &elf->sections[section->link]);
	/* With a NUL at the table's end, every name ends without having been read. */
	while (names.size && names.data[names.size - 1])
		names.size--;
	c = cursor_over(elf_section_bytes(elf, section), elf->swap);
	while (cursor_left(&c)) {
		struct elf_symbol entry = elf_read_symbol(elf, &c);
		const char *name;

		if (c.overrun || !(of_code ? is_code(elf, &entry) : is_variable(elf, &entry)) ||
		    entry.name >= names.size)
			continue;
		name = (const char *)names.data + entry.name;
		/* A sized function is no label, and reading its name would cost a cache miss. */
		if ((entry.name && entry.type == STT_FUNC && entry.size) ||
		    is_function_name(&entry, name))
			add_symbol(tab, elf, &entry, name);
	}
	return tab->symbols.count > before;
}

bool symtab_add_elf(struct symtab *tab, const struct elf_file *elf, uint32_t section_type)
{
	/* `perf script` shows them on ARM alone. */
	tab->keeps_labels = elf->machine == EM_ARM;
	return add_symbols(tab, elf, section_type, true);
}

bool symtab_add_elf_data(struct symtab *tab, const struct elf_file *elf, uint32_t section_type)
{
	return add_symbols(tab, elf, section_type, false);
}
