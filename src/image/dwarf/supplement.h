#pragma once

#include "image/dwarf/extra_file.h"

/* Opens the file that dwz moved shared entries and names to, if elf names one. Notes a miss. */
void supplement_find(struct extra_file *out, const struct elf_file *elf,
		     const struct debug_search *search);
