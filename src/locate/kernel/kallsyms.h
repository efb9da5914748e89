/* The text of /proc/kallsyms. */
#pragma once

#include "base/table.h"
#include "base/text_file.h"
#include "image/store.h"
#include "image/symtab.h"

#define HOST_KALLSYMS "/proc/kallsyms"

struct kallsyms_module {
	const char *name; /* With its brackets. */
	struct symtab symbols;
	uint64_t lowest, highest; /* Where its functions start. */
};

/* The tables hold code symbols, unsealed, whose names are in text. */
struct kallsyms {
	struct text_file text;
	struct symtab core;
	struct table modules;
	uint64_t text_end, data_end; /* _etext and _edata, of any type; 0 if not listed. */
};

/* The value is a struct kallsyms. NULL, with an error, if no line is a symbol with an address. */
const struct stored *kallsyms_read(struct holder *holder, const char *path, struct error *err);
/* The same for text in memory. name is for the error. */
const struct stored *kallsyms_copy(struct holder *holder, const char *name, struct bytes text,
				   struct error *err);

/*
 * Reads the file again for the core kernel's variables, which few views need, and moves them by
 * shift. The table owns their names. A file that cannot be read adds none.
 */
void kallsyms_add_variables(const char *path, uint64_t shift, struct symtab *tab);

/* Of a symbol of the core kernel; 0 if it has none. */
uint64_t kallsyms_address(const struct kallsyms *kallsyms, const char *name);
const struct kallsyms_module *kallsyms_module(const struct kallsyms *kallsyms, const char *name);
