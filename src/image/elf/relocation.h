/* Values that a file leaves to relocations, as a kernel module does in its debug data and code. */
#pragma once

#include "image/elf/file.h"

/* Applies a section of relocations to a writable copy of its target. Unknown kinds are skipped. */
void elf_relocate(const struct elf_file *elf, struct elf_section *relocations, uint8_t *contents,
		  size_t size);

/* The addend of the loader's relocation at an address, or 0. It reads them all. */
uint64_t elf_dynamic_addend(const struct elf_file *elf, uint64_t address);
