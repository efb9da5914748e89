#include "model/listing/landmarks.h"

#include "base/sort.h"
#include "base/strings.h"

#define MIPS_MAX_GOT_SIZE 0x10000

#define sort_by_address(v) sort_by_leading_u64((v)->items, (v)->count, sizeof(*(v)->items))
#define count_up_to(v, key) count_at_or_below((v)->items, (v)->count, sizeof(*(v)->items), key)

static bool has_mapping_symbols(const struct elf_file *elf)
{
	return elf->machine == EM_ARM || elf->machine == EM_AARCH64 || elf->machine == EM_RISCV;
}

static bool is_mapping_name(const char *name)
{
	return name[0] == '$' && name[1] && strchr("atdx", name[1]);
}

static struct bytes linked_bytes(const struct elf_file *elf, const struct elf_section *section)
{
	return elf_section_bytes(
		elf, section->link < elf->section_count ? &elf->sections[section->link] : NULL);
}

static void add_symbol(struct landmarks *marks, const struct elf_file *elf,
		       const struct elf_symbol *symbol, struct bytes names)
{
	const struct elf_section *section = &elf->sections[symbol->section];
	uint64_t address = symbol->value + (elf->type == ET_REL ? section->address : 0);

	if (symbol->type == STT_OBJECT && symbol->size) {
		vector_push(&marks->variables,
			    (struct landmark){ address, symbol->size,
					       bytes_string(names, symbol->name), 0 });
	} else if (symbol->type == STT_FUNC && elf->machine == EM_PPC64) {
		vector_push(&marks->local_entries,
			    address + (uint64_t)PPC64_LOCAL_ENTRY_OFFSET(symbol->other));
	} else if (symbol->type == STT_NOTYPE && (section->flags & SHF_EXECINSTR) &&
		   has_mapping_symbols(elf) && is_mapping_name(bytes_string(names, symbol->name))) {
		vector_push(&marks->mappings,
			    (struct code_mapping){ address, bytes_string(names, symbol->name) });
	}
}

static bool add_symbols(struct landmarks *marks, const struct elf_file *elf, uint32_t type)
{
	struct elf_section *section = elf ? elf_find_section_of_type(elf, type) : NULL;
	struct bytes names;
	struct cursor c;

	if (!section)
		return false;
	names = linked_bytes(elf, section);
	c = cursor_over(elf_section_bytes(elf, section), elf->swap);
	while (cursor_left(&c)) {
		struct elf_symbol symbol = elf_read_symbol(elf, &c);

		if (!c.overrun && symbol.section != SHN_UNDEF &&
		    symbol.section < MIN(elf->section_count, SHN_LORESERVE))
			add_symbol(marks, elf, &symbol, names);
	}
	return true;
}

static void read_symbols(struct landmarks *marks, struct binary *binary)
{
	if (!once_begin(&marks->reading_symbols))
		return;
	if (!add_symbols(marks, binary_image(binary), SHT_SYMTAB) &&
	    !add_symbols(marks, binary_debug_file(binary), SHT_SYMTAB))
		add_symbols(marks, binary_image(binary), SHT_DYNSYM);
	sort_by_address(&marks->variables);
	sort_by_address(&marks->mappings);
	sort_by_address(&marks->local_entries);
	once_end(&marks->reading_symbols);
}

static bool is_inside(const struct elf_section *section, uint64_t address)
{
	return section && address - section->address < section->size;
}

/* On ppc64 the PLT is a table of addresses that the loader fills, with no contents in the file. */
static const struct elf_section *find_data_plt(const struct elf_file *elf)
{
	for (size_t i = 0; i < elf->section_count; i++) {
		if (elf->sections[i].type == SHT_NOBITS &&
		    string_equals(elf->sections[i].name, ".plt"))
			return &elf->sections[i];
	}
	return NULL;
}

static void add_slots(struct landmarks *marks, const struct elf_file *elf,
		      struct elf_section *relocations)
{
	const struct elf_section *got = elf_find_section(elf, ".got");
	const struct elf_section *plt_got = elf_find_section(elf, ".got.plt");
	const struct elf_section *plt = find_data_plt(elf);
	struct bytes symbols = linked_bytes(elf, relocations);
	struct bytes names = linked_bytes(elf, &elf->sections[relocations->link]);
	struct cursor c = cursor_over(elf_section_bytes(elf, relocations), elf->swap);

	while (cursor_left(&c)) {
		struct landmark slot = { .address = cursor_word(&c, elf->is_64) };
		uint64_t info = cursor_word(&c, elf->is_64);
		uint64_t offset = elf->is_64 ? ELF64_R_SYM(info) * sizeof(Elf64_Sym)
					     : ELF32_R_SYM(info) * sizeof(Elf32_Sym);
		struct cursor entry = cursor_at(symbols, offset, elf->swap);

		if (relocations->type == SHT_RELA)
			slot.target = cursor_word(&c, elf->is_64);
		if (!is_inside(got, slot.address) && !is_inside(plt_got, slot.address) &&
		    !is_inside(plt, slot.address))
			continue;
		if (offset)
			slot.name = bytes_string(names, elf_read_symbol(elf, &entry).name);
		vector_push(&marks->slots, slot);
	}
}

static uint64_t dynamic_value(const struct elf_file *elf, uint64_t wanted)
{
	struct elf_section *section = elf_find_section_of_type(elf, SHT_DYNAMIC);
	struct cursor c = cursor_over(elf_section_bytes(elf, section), elf->swap);

	while (cursor_left(&c)) {
		uint64_t tag = cursor_word(&c, elf->is_64), value = cursor_word(&c, elf->is_64);

		if (tag == wanted)
			return value;
	}
	return 0;
}

/* MIPS has no relocations for its GOT: local addresses come first, then the last symbols. */
static void add_mips_slots(struct landmarks *marks, const struct elf_file *elf)
{
	struct elf_section *got = elf_find_section(elf, ".got");
	struct elf_section *table = elf_find_section_of_type(elf, SHT_DYNSYM);
	uint64_t local_count = table ? dynamic_value(elf, DT_MIPS_LOCAL_GOTNO) : UINT64_MAX;
	uint64_t skipped = dynamic_value(elf, DT_MIPS_GOTSYM) *
			   (elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	struct cursor symbols = cursor_at(elf_section_bytes(elf, table), skipped, elf->swap);
	struct bytes slots = elf_section_bytes(elf, got);
	struct cursor c = cursor_over(slots, elf->swap);

	/* A larger GOT is split into several, and we do not know which one a function uses. */
	if (slots.size > MIPS_MAX_GOT_SIZE)
		return;
	for (uint64_t i = 0; cursor_left(&c) && (i < local_count || cursor_left(&symbols)); i++) {
		struct landmark slot = { .address = got->address + slots.size - cursor_left(&c) };

		slot.target = cursor_word(&c, elf->is_64);
		if (i >= local_count)
			slot.name = bytes_string(linked_bytes(elf, table),
						 elf_read_symbol(elf, &symbols).name);
		vector_push(&marks->slots, slot);
	}
}

static void read_slots(struct landmarks *marks, const struct elf_file *elf)
{
	if (!once_begin(&marks->reading_slots))
		return;
	if (elf && elf->machine == EM_MIPS)
		add_mips_slots(marks, elf);
	for (size_t i = 0; elf && elf->machine != EM_MIPS && i < elf->section_count; i++) {
		struct elf_section *section = &elf->sections[i];

		if ((section->type == SHT_RELA || section->type == SHT_REL) &&
		    (section->flags & SHF_ALLOC) && section->link < elf->section_count)
			add_slots(marks, elf, section);
	}
	sort_by_address(&marks->slots);
	once_end(&marks->reading_slots);
}

const struct landmark *landmarks_variable(struct landmarks *marks, struct binary *binary,
					  uint64_t address)
{
	const struct landmark *found;
	size_t count;

	read_symbols(marks, binary);
	count = count_up_to(&marks->variables, address);
	found = count ? &marks->variables.items[count - 1] : NULL;
	return found && address - found->address < found->size ? found : NULL;
}

const struct landmark *landmarks_slot(struct landmarks *marks, struct binary *binary,
				      uint64_t address)
{
	size_t count;

	read_slots(marks, binary_image(binary));
	count = count_up_to(&marks->slots, address);
	return count && marks->slots.items[count - 1].address == address
		       ? &marks->slots.items[count - 1]
		       : NULL;
}

bool landmarks_is_local_entry(struct landmarks *marks, struct binary *binary, uint64_t address)
{
	const struct elf_file *elf = binary_image(binary);
	size_t count;

	if (!elf || elf->machine != EM_PPC64)
		return false;
	read_symbols(marks, binary);
	count = count_up_to(&marks->local_entries, address);
	return count && marks->local_entries.items[count - 1] == address;
}

void landmarks_set_mappings(struct landmarks *marks, struct binary *binary,
			    struct code_piece *piece)
{
	const struct elf_file *elf = binary_image(binary);
	size_t first, end;

	if (!elf || !has_mapping_symbols(elf))
		return;
	read_symbols(marks, binary);
	first = piece->address ? count_up_to(&marks->mappings, piece->address - 1) : 0;
	end = count_up_to(&marks->mappings, piece->address + piece->bytes.size - 1);
	if (first < end) {
		piece->mappings = &marks->mappings.items[first];
		piece->mapping_count = end - first;
	}
}

void landmarks_free(struct landmarks *marks)
{
	vector_free(&marks->variables);
	vector_free(&marks->slots);
	vector_free(&marks->mappings);
	vector_free(&marks->local_entries);
}
