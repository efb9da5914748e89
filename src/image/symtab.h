/* Functions by address. Fill it, seal it, and then any thread may search it. */
#pragma once

#include "base/arena.h"
#include "base/coarse_index.h"
#include "base/vector.h"
#include "image/elf/file.h"

enum symbol_binding {
	SYMBOL_WEAK,
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
};

struct symbol {
	uint64_t start, end;
	const char *name; /* Still mangled. */
	uint8_t binding;
	bool is_unsized : 1; /* Its file gives no size, so end is where something else starts. */
	bool is_label : 1;   /* Its file gives no type, and so does not say whether it is Thumb. */
	bool is_thumb : 1;
	bool is_ifunc : 1;  /* Its code picks the function that calls reach. */
	bool is_folded : 1; /* Other functions have the same code: see symtab_folded(). */
	bool is_found : 1;  /* No file lists it, and its name is made of its address. */
	uint32_t enclosing; /* 1 + the index of a symbol that goes on after this one, or 0. */
};

static inline bool symbol_is_stub(const struct symbol *symbol)
{
	return strstr(symbol->name, "@plt");
}

/* A part that the compiler has split off from its function. */
static inline bool symbol_is_cold_part(const struct symbol *symbol)
{
	return strstr(symbol->name, ".cold");
}

/* Zeroed means empty. */
struct symtab {
	VECTOR(struct symbol) symbols; /* Once sealed: by address, one name for each. */
	VECTOR(struct symbol) labels;  /* Names inside functions, set aside by sealing if wanted. */
	VECTOR(struct symbol) folded;  /* By address, set aside by sealing if wanted. */
	struct coarse_index index;     /* Of symbols, which must not change once sealed. */
	const struct symtab *outside;  /* What the code calls elsewhere; borrowed, or NULL. */
	bool keeps_labels, keeps_folded;
	bool labels_are_functions; /* As in kallsyms. */
	struct arena names;	   /* For names that no file holds. */
};

void symtab_seal(struct symtab *tab);
/* How many symbols start at or below the address. */
size_t symtab_count_started(const struct symtab *tab, uint64_t address);
/* NULL if no symbol covers the address, here or outside. */
const struct symbol *symtab_find(const struct symtab *tab, uint64_t address);
/* The label at exactly this address, or NULL. */
const struct symbol *symtab_find_label(const struct symtab *tab, uint64_t address);
/* All the functions at a folded symbol's address. The first is a copy of that symbol. */
const struct symbol *symtab_folded(const struct symtab *tab, const struct symbol *symbol,
				   size_t *count);
void symtab_free(struct symtab *tab);

/* One entry of an ELF symbol table. */
struct elf_symbol {
	uint32_t name;
	uint64_t value, size;
	uint8_t type, binding, other;
	uint16_t section;
};

struct elf_symbol elf_read_symbol(const struct elf_file *elf, struct cursor *c);
enum symbol_binding symbol_binding_of(uint8_t elf_binding);

/* Adds the functions of SHT_SYMTAB or SHT_DYNSYM; false if it has none. The names stay in elf. */
bool symtab_add_elf(struct symtab *tab, const struct elf_file *elf, uint32_t section_type);
/* The same for variables. */
bool symtab_add_elf_data(struct symtab *tab, const struct elf_file *elf, uint32_t section_type);
/* Adds NAME@plt for each stub. Those of ifuncs take their names from what tab holds by now. */
void symtab_add_plt(struct symtab *tab, const struct elf_file *elf);
