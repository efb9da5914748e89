/* What can be worked out about an ELF file from which a part of its headers is gone. */
#pragma once

#include "image/elf/file.h"

/* For a separate debug file: the address of an offset in the binary that it was taken from. */
bool elf_original_offset_to_address(const struct elf_file *debug_file, uint64_t offset,
				    uint64_t *address);

struct dynamic_symbols {
	struct bytes symbols, names;
};

/* Found as the loader finds them, without section headers. */
struct dynamic_symbols elf_dynamic_symbols(const struct elf_file *elf);
