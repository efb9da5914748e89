/* For the fuzzers of files that name functions. */
#pragma once

#include "fuzzer.h"
#include "image/symtab.h"

static inline void touch_bytes(struct bytes bytes)
{
	volatile uint8_t last = bytes.size ? bytes.data[bytes.size - 1] : 0;

	(void)last;
}

static inline void touch_string(const char *text)
{
	touch_bytes((struct bytes){ (const uint8_t *)text, text ? strlen(text) : 0 });
}

/* In a sealed table, each symbol is found at its own start. */
static inline void check_symbols(const struct symtab *tab)
{
	vector_for_each(symbol, &tab->symbols) {
		if (symbol->start < symbol->end && symtab_find(tab, symbol->start) != symbol)
			abort();
		touch_string(symbol->name);
	}
}
