#include "image/elf/relocation.h"

#include "image/symtab.h"

/* Which glibc 2.36 lacks. */
#define RISCV_SET_ULEB128 60
#define RISCV_SUB_ULEB128 61
#define LARCH_B26 66
#define LARCH_ADD6 105
#define LARCH_SUB6 106
#define LARCH_ADD_ULEB128 107
#define LARCH_SUB_ULEB128 108

#define BITS_OF_ULEB 0

enum relocation_operation {
	SET,
	ADD,
	SUBTRACT,
};

struct relocation_kind {
	uint16_t machine, type;
	uint8_t bits, operation;
};

static const struct relocation_kind kinds[] = {
	{ EM_X86_64, R_X86_64_32, 32, SET },
	{ EM_X86_64, R_X86_64_64, 64, SET },
	{ EM_386, R_386_32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS32, 32, SET },
	{ EM_AARCH64, R_AARCH64_ABS64, 64, SET },
	{ EM_ARM, R_ARM_ABS32, 32, SET },
	{ EM_S390, R_390_32, 32, SET },
	{ EM_S390, R_390_64, 64, SET },
	{ EM_PPC64, R_PPC64_ADDR32, 32, SET },
	{ EM_PPC64, R_PPC64_ADDR64, 64, SET },
	{ EM_MIPS, R_MIPS_32, 32, SET },
	{ EM_MIPS, R_MIPS_64, 64, SET },
	{ EM_RISCV, R_RISCV_32, 32, SET },
	{ EM_RISCV, R_RISCV_64, 64, SET },
	{ EM_RISCV, R_RISCV_SET6, 6, SET },
	{ EM_RISCV, R_RISCV_SET8, 8, SET },
	{ EM_RISCV, R_RISCV_SET16, 16, SET },
	{ EM_RISCV, R_RISCV_SET32, 32, SET },
	{ EM_RISCV, RISCV_SET_ULEB128, BITS_OF_ULEB, SET },
	{ EM_RISCV, R_RISCV_ADD8, 8, ADD },
	{ EM_RISCV, R_RISCV_ADD16, 16, ADD },
	{ EM_RISCV, R_RISCV_ADD32, 32, ADD },
	{ EM_RISCV, R_RISCV_ADD64, 64, ADD },
	{ EM_RISCV, R_RISCV_SUB6, 6, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB8, 8, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT },
	{ EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT },
	{ EM_RISCV, RISCV_SUB_ULEB128, BITS_OF_ULEB, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_32, 32, SET },
	{ EM_LOONGARCH, R_LARCH_64, 64, SET },
	{ EM_LOONGARCH, LARCH_ADD6, 6, ADD },
	{ EM_LOONGARCH, R_LARCH_ADD8, 8, ADD },
	{ EM_LOONGARCH, R_LARCH_ADD16, 16, ADD },
	{ EM_LOONGARCH, R_LARCH_ADD24, 24, ADD },
	{ EM_LOONGARCH, R_LARCH_ADD32, 32, ADD },
	{ EM_LOONGARCH, R_LARCH_ADD64, 64, ADD },
	{ EM_LOONGARCH, LARCH_ADD_ULEB128, BITS_OF_ULEB, ADD },
	{ EM_LOONGARCH, LARCH_SUB6, 6, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_SUB8, 8, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_SUB16, 16, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_SUB24, 24, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_SUB32, 32, SUBTRACT },
	{ EM_LOONGARCH, R_LARCH_SUB64, 64, SUBTRACT },
	{ EM_LOONGARCH, LARCH_SUB_ULEB128, BITS_OF_ULEB, SUBTRACT },
};

/* A field of a 32-bit word that holds the distance to its target. */
struct branch_kind {
	uint16_t machine, type;
	uint32_t mask;
	uint8_t dropped_bits;
};

static const struct branch_kind branch_kinds[] = {
	{ EM_X86_64, R_X86_64_PC32, UINT32_MAX, 0 },
	{ EM_X86_64, R_X86_64_PLT32, UINT32_MAX, 0 },
	{ EM_386, R_386_PC32, UINT32_MAX, 0 },
	{ EM_386, R_386_PLT32, UINT32_MAX, 0 },
	{ EM_AARCH64, R_AARCH64_CALL26, 0x3ffffff, 2 },
	{ EM_AARCH64, R_AARCH64_JUMP26, 0x3ffffff, 2 },
	{ EM_ARM, R_ARM_CALL, 0xffffff, 2 },
	{ EM_ARM, R_ARM_JUMP24, 0xffffff, 2 },
	{ EM_S390, R_390_PC32DBL, UINT32_MAX, 1 },
	{ EM_S390, R_390_PLT32DBL, UINT32_MAX, 1 },
	{ EM_PPC64, R_PPC64_REL24, 0x3fffffc, 0 },
	{ EM_LOONGARCH, LARCH_B26, 0x3ffffff, 2 },
};

struct relocation {
	uint64_t offset, addend;
	uint32_t symbol, type;
};

static struct relocation read_relocation(const struct elf_file *elf, struct cursor *c,
					 bool has_addend)
{
	struct relocation entry = { .offset = cursor_word(c, elf->is_64) };

	if (elf->is_64 && elf->machine == EM_MIPS) {
		entry.symbol = cursor_u32(c);
		cursor_skip(c, 3); /* A second symbol and two more types. */
		entry.type = cursor_u8(c);
	} else {
		uint64_t info = cursor_word(c, elf->is_64);

		entry.symbol = (uint32_t)(elf->is_64 ? ELF64_R_SYM(info) : ELF32_R_SYM(info));
		entry.type = (uint32_t)(elf->is_64 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
	}
	entry.addend = has_addend ? cursor_word(c, elf->is_64) : 0;
	return entry;
}

static const struct relocation_kind *find_kind(uint16_t machine, uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].machine == machine && kinds[i].type == type)
			return &kinds[i];
	}
	return NULL;
}

static const struct branch_kind *find_branch_kind(uint16_t machine, uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(branch_kinds); i++) {
		if (branch_kinds[i].machine == machine && branch_kinds[i].type == type)
			return &branch_kinds[i];
	}
	return NULL;
}

static struct elf_symbol symbol_at(const struct elf_file *elf, struct bytes symbols,
				   uint64_t number)
{
	struct cursor c = cursor_at(
		symbols, number * (elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)), elf->swap);

	return elf_read_symbol(elf, &c);
}

static uint64_t symbol_address(const struct elf_file *elf, struct elf_symbol symbol)
{
	if (symbol.section >= MIN(elf->section_count, SHN_LORESERVE))
		return symbol.value;
	return elf->sections[symbol.section].address + symbol.value;
}

static uint64_t combine(enum relocation_operation operation, uint64_t old, uint64_t value)
{
	return operation == SET ? value : operation == ADD ? old + value : old - value;
}

/* The number keeps its length. */
static void patch_uleb(uint8_t *place, size_t room, enum relocation_operation operation,
		       uint64_t value)
{
	const size_t longest = 10;
	struct cursor c = cursor_over((struct bytes){ place, MIN(room, longest) }, false);

	value = combine(operation, cursor_uleb(&c), value);
	for (; place < c.pos; place++, value >>= 7)
		*place = (uint8_t)((*place & 0x80) | (value & 0x7f));
}

static void patch_number(uint8_t *place, size_t room, bool big_endian, struct relocation_kind kind,
			 uint64_t value)
{
	size_t size = (kind.bits + 7U) / 8;
	uint64_t mask = UINT64_MAX >> (64 - kind.bits), old = 0;

	if (size > room)
		return;
	for (size_t i = 0; i < size; i++)
		old |= (uint64_t)place[big_endian ? size - 1 - i : i] << 8 * i;
	value = (old & ~mask) | (combine(kind.operation, old, value) & mask);
	for (size_t i = 0; i < size; i++)
		place[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

/* place has room for a word. Without an addend in the relocation, the field holds one. */
static void patch_branch(const struct elf_file *elf, uint8_t *place, const struct branch_kind *kind,
			 int64_t distance, bool has_addend)
{
	struct cursor c = cursor_over((struct bytes){ place, sizeof(uint32_t) }, elf->swap);
	int64_t field = distance >> kind->dropped_bits, reach = kind->mask / 2;
	uint32_t word = cursor_u32(&c);

	if (field > reach || field < -reach)
		return;
	/* LoongArch keeps the field's low 16 bits above its high 10. */
	if (kind->machine == EM_LOONGARCH)
		field = (field & 0xffff) << 10 | (field >> 16 & 0x3ff);
	word = (word & ~kind->mask) | (((uint32_t)field + (has_addend ? 0 : word)) & kind->mask);
	patch_number(place, sizeof(word), elf->big_endian,
		     (struct relocation_kind){ .bits = 32, .operation = SET }, word);
}

static void relocate_code(const struct elf_file *elf, const struct elf_section *relocations,
			  struct relocation entry, struct elf_symbol symbol, uint8_t *place)
{
	const struct branch_kind *kind = find_branch_kind(elf->machine, entry.type);
	bool is_import = symbol.section == SHN_UNDEF;
	uint64_t target =
		is_import ? elf_import_address(elf, entry.symbol) : symbol_address(elf, symbol);
	uint64_t own_address = elf->sections[relocations->info].address + entry.offset;

	/* An address deep inside an imported variable would get another one's name. */
	if (kind && !(is_import && (int64_t)entry.addend >= ELF_IMPORT_SIZE / 2))
		patch_branch(elf, place, kind, (int64_t)(target + entry.addend - own_address),
			     relocations->type == SHT_RELA);
}

static void relocate_data(const struct elf_file *elf, struct relocation entry, bool has_addend,
			  uint64_t value, uint8_t *place, size_t room)
{
	const struct relocation_kind *known = find_kind(elf->machine, entry.type);
	struct relocation_kind kind;

	if (!known)
		return;
	kind = *known;
	if (!has_addend)
		kind.operation = ADD;
	if (kind.bits == BITS_OF_ULEB)
		patch_uleb(place, room, kind.operation, value);
	else
		patch_number(place, room, elf->big_endian, kind, value);
}

void elf_relocate(const struct elf_file *elf, struct elf_section *relocations, uint8_t *contents,
		  size_t size)
{
	struct bytes symbols = elf_section_bytes(elf, elf_find_section_of_type(elf, SHT_SYMTAB));
	struct cursor c = cursor_over(elf_section_bytes(elf, relocations), elf->swap);
	bool is_code = elf->sections[relocations->info].flags & SHF_EXECINSTR;
	bool has_addends = relocations->type == SHT_RELA;

	while (cursor_left(&c)) {
		struct relocation entry = read_relocation(elf, &c, has_addends);
		struct elf_symbol symbol = symbol_at(elf, symbols, entry.symbol);
		size_t room = size - (size_t)entry.offset;

		if (c.overrun || entry.offset >= size)
			continue;
		if (!is_code)
			relocate_data(elf, entry, has_addends,
				      symbol_address(elf, symbol) + entry.addend,
				      contents + entry.offset, room);
		else if (room >= sizeof(uint32_t))
			relocate_code(elf, relocations, entry, symbol, contents + entry.offset);
	}
}

uint64_t elf_dynamic_addend(const struct elf_file *elf, uint64_t address)
{
	struct cursor c =
		cursor_over(elf_section_bytes(elf, elf_find_section(elf, ".rela.dyn")), elf->swap);

	while (cursor_left(&c)) {
		struct relocation entry = read_relocation(elf, &c, true);

		if (entry.offset == address)
			return entry.addend;
	}
	return 0;
}
