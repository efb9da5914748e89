/* The debug sections and code of a relocatable file, such as a kernel module, are unlinked. */
#pragma once

#include "binary/elf_file.h"

/* Applies a section of relocations to a writable copy of its target. Unknown kinds are skipped. */
void elf_relocate(const struct elf_file *elf, struct elf_section *relocations, uint8_t *contents,
		  size_t size);
