/* Split DWARF: the binary keeps a skeleton of each unit, and a .dwo or .dwp file the entries. */
#pragma once

#include "image/dwarf/debug_file.h"
#include "image/dwarf/extra_file.h"

/* Zeroed but for the first two members means that no package was looked for yet. */
struct split_finder {
	const struct elf_file *elf;
	const struct debug_search *search;
	struct once searching;
	struct extra_file package;
};

struct split_unit {
	struct unit *unit; /* Open. */
	struct debug_file file;
	struct extra_file object; /* None for a unit from the package. */
};

/* NULL, with a note, if no file has the skeleton's id. Any thread may ask. */
struct split_unit *split_unit_open(struct split_finder *finder, const struct unit *skeleton);
void split_unit_free(struct split_unit *split); /* Accepts NULL. */
