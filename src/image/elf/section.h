/* A section as the file stores it. For image/elf/ alone; others take elf_section_bytes(). */
#pragma once

#include "base/strings.h"
#include "image/elf/file.h"

static inline struct bytes section_stored_bytes(const struct elf_file *elf,
						const struct elf_section *section)
{
	return bytes_slice(elf->bytes, section->offset,
			   section->type == SHT_NOBITS ? 0 : section->size);
}

static inline bool section_is_gnu_compressed(const struct elf_section *section)
{
	return string_starts_with(section->name, ".zdebug_");
}
