/* The text of /proc/kallsyms. */
#pragma once

#include "base/table.h"
#include "base/text_file.h"
#include "image/symtab.h"

struct kallsyms_module {
	const char *name; /* With its brackets. */
	struct symtab symbols;
};

/* The tables hold code symbols, unsealed, whose names are in text. Zeroed means empty. */
struct kallsyms {
	struct text_file text;
	struct symtab core;
	struct table modules;
	uint64_t text_end, data_end; /* _etext and _edata, of any type; 0 if not listed. */
};

/* Parses kallsyms->text. Fails if no line is a symbol with an address; name is for the error. */
bool kallsyms_parse(struct kallsyms *kallsyms, const char *name, struct error *err);
/* Of a symbol of the core kernel; 0 if it has none. */
uint64_t kallsyms_address(const struct kallsyms *kallsyms, const char *name);
const struct kallsyms_module *kallsyms_module(const struct kallsyms *kallsyms, const char *name);
void kallsyms_free(struct kallsyms *kallsyms);
