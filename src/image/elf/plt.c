/* Names for PLT stubs, from the relocation of the GOT slot that each one jumps through. */
#include <inttypes.h>

#include "arch/arch.h"
#include "base/sort.h"
#include "base/strings.h"
#include "image/symtab.h"

struct got_slot {
	uint64_t address;
	uint64_t resolver; /* Of an ifunc; its slot has no symbol. */
	uint32_t symbol;
};

struct plt_reader {
	struct symtab *tab;
	const struct elf_file *elf;
	const struct arch *arch;
	struct bytes symbols, names;
	struct symtab ifuncs;
	VECTOR(struct got_slot) slots;
};

static void collect_ifuncs(struct plt_reader *reader)
{
	vector_for_each(symbol, &reader->tab->symbols) {
		if (symbol->is_ifunc)
			vector_push(&reader->ifuncs.symbols, *symbol);
	}
	symtab_seal(&reader->ifuncs);
}

static const char *ifunc_name(const struct plt_reader *reader, uint64_t resolver)
{
	const struct symbol *ifunc = symtab_find(&reader->ifuncs, resolver);

	return ifunc && ifunc->start + ifunc->is_thumb == resolver ? ifunc->name : "";
}

/* Relocations without addends keep them in the slot. */
static uint64_t slot_content(const struct elf_file *elf, uint64_t address)
{
	struct cursor c = cursor_over(elf_bytes_at(elf, address), elf->swap);

	return cursor_word(&c, elf->is_64);
}

static void read_slots(struct plt_reader *reader, struct elf_section *section, bool named_only)
{
	const struct elf_file *elf = reader->elf;
	struct cursor c = cursor_over(elf_section_bytes(elf, section), elf->swap);

	while (cursor_left(&c)) {
		struct got_slot slot = { .address = cursor_word(&c, elf->is_64) };
		uint64_t info = cursor_word(&c, elf->is_64);

		slot.symbol = (uint32_t)(elf->is_64 ? ELF64_R_SYM(info) : ELF32_R_SYM(info));
		if (section->type == SHT_RELA)
			slot.resolver = cursor_word(&c, elf->is_64);
		else if (!slot.symbol && (!named_only || reader->ifuncs.symbols.count))
			slot.resolver = slot_content(elf, slot.address);
		if (slot.symbol || !named_only || *ifunc_name(reader, slot.resolver))
			vector_push(&reader->slots, slot);
	}
}

static struct elf_section *find_relocations(const struct elf_file *elf, bool of_plt)
{
	struct elf_section *section = elf_find_section(elf, of_plt ? ".rela.plt" : ".rela.dyn");

	return section ? section : elf_find_section(elf, of_plt ? ".rel.plt" : ".rel.dyn");
}

static void add_stub(struct plt_reader *reader, uint64_t start, uint64_t end,
		     const struct got_slot *slot)
{
	const struct elf_file *elf = reader->elf;
	uint64_t entry_size = elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	struct cursor c = cursor_at(reader->symbols, slot->symbol * entry_size, elf->swap);
	const char *target = slot->symbol
				     ? bytes_string(reader->names, elf_read_symbol(elf, &c).name)
				     : ifunc_name(reader, slot->resolver);
	AUTO_FREE char *name = *target ? must_format("%s@plt", target)
				       : must_format("*ABS*+0x%" PRIx64 "@plt", slot->resolver);

	vector_push(&reader->tab->symbols, (struct symbol){
						   .start = start,
						   .end = end,
						   .name = arena_strdup(&reader->tab->names, name),
						   .binding = SYMBOL_GLOBAL,
					   });
}

static const struct got_slot *find_slot(const struct plt_reader *reader, uint64_t address)
{
	const struct got_slot *slots = reader->slots.items;
	size_t count = count_at_or_below(slots, reader->slots.count, sizeof(*slots), address);

	return count && slots[count - 1].address == address ? &slots[count - 1] : NULL;
}

static void add_stubs_of(struct plt_reader *reader, struct elf_section *section, uint64_t got)
{
	struct bytes code = elf_section_bytes(reader->elf, section);

	for (uint64_t offset = 0; offset < code.size;) {
		uint64_t address = section->address + offset;
		struct plt_stub stub = reader->arch->read_plt_stub(
			bytes_slice(code, offset, UINT64_MAX), address, got);
		const struct got_slot *slot =
			stub.got_slot ? find_slot(reader, stub.got_slot) : NULL;

		if (slot)
			add_stub(reader, address, address + stub.size, slot);
		offset += stub.size;
	}
}

static void add_decoded_stubs(struct plt_reader *reader)
{
	const struct elf_file *elf = reader->elf;
	struct elf_section *got = elf_find_section(elf, ".got.plt");
	struct elf_section *others = find_relocations(elf, false);

	if (!got)
		got = elf_find_section(elf, ".got");
	if (others && (elf_find_section(elf, ".plt.got") || elf_find_section(elf, ".iplt")))
		read_slots(reader, others, true);
	sort_by_leading_u64(reader->slots.items, reader->slots.count, sizeof(struct got_slot));
	for (size_t i = 0; i < elf->section_count; i++) {
		struct elf_section *section = &elf->sections[i];

		if ((section->flags & SHF_EXECINSTR) &&
		    (string_starts_with(section->name, ".plt") ||
		     string_equals(section->name, ".iplt")))
			add_stubs_of(reader, section, got ? got->address : 0);
	}
}

static void add_ordered_stubs(struct plt_reader *reader)
{
	const struct elf_section *plt = elf_find_section(reader->elf, ".plt");
	uint64_t size = reader->arch->plt_entry_size, offset = reader->arch->plt_header_size;

	if (!plt || !size || !(plt->flags & SHF_EXECINSTR))
		return;
	for (size_t i = 0; i < reader->slots.count && offset + size <= plt->size;
	     i++, offset += size)
		add_stub(reader, plt->address + offset, plt->address + offset + size,
			 &reader->slots.items[i]);
}

void symtab_add_plt(struct symtab *tab, const struct elf_file *elf)
{
	struct plt_reader reader = { tab, elf, .arch = arch_from_elf(elf->machine, elf->is_64) };
	struct elf_section *symbols = elf_find_section_of_type(elf, SHT_DYNSYM);
	struct elf_section *relocations = find_relocations(elf, true);

	if (!reader.arch)
		return;
	if (symbols && symbols->link < elf->section_count) {
		reader.symbols = elf_section_bytes(elf, symbols);
		reader.names = elf_section_bytes(elf, &elf->sections[symbols->link]);
	}
	collect_ifuncs(&reader);
	if (relocations)
		read_slots(&reader, relocations, false);
	if (reader.arch->read_plt_stub)
		add_decoded_stubs(&reader);
	else
		add_ordered_stubs(&reader);
	symtab_free(&reader.ifuncs);
	vector_free(&reader.slots);
}
