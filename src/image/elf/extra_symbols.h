/* Functions that an ELF file names in some other way than by a symbol in a section of code. */
#pragma once

#include "image/symtab.h"

/* The exported functions of a file without section headers. */
void symtab_add_sectionless(struct symtab *tab, const struct elf_file *elf);
/* On ppc64 ELFv1, the symbols of elf name descriptors, whose contents are in image. */
void symtab_add_descriptors(struct symtab *tab, const struct elf_file *elf, uint32_t section_type,
			    const struct elf_file *image);
/* What a relocatable file leaves undefined, at the addresses that its code is relocated to. */
void symtab_add_imports(struct symtab *tab, const struct elf_file *elf);
/* NAME@plt for the lazy-binding stubs of MIPS. */
void symtab_add_mips_stubs(struct symtab *tab, const struct elf_file *elf);

/* The address of any defined symbol of SHT_SYMTAB, or 0. It reads the whole table. */
uint64_t elf_symbol_address(const struct elf_file *elf, const char *name);
