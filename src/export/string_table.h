/* Numbers distinct strings from 0, in the order of their first use. Zeroed means empty. */
#pragma once

#include "base/strings.h"
#include "base/vector.h"

struct string_table {
	VECTOR(const char *) strings;
	struct table by_text;
	struct arena arena;
};

/* Keeps a copy of text. */
uint32_t string_table_add(struct string_table *table, const char *text);
void string_table_free(struct string_table *table);
