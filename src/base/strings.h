#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"
#include "base/table.h"

static inline bool string_equals(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool string_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *text, const char *suffix);
/* Cuts off the blanks at the end, and points past those at the start. */
char *string_trim(char *text);
/* What follows the last slash. */
const char *path_base_name(const char *path);
/* What precedes it, or ".". The caller frees the result. */
char *path_directory(const char *path);
/* False unless all of text is one decimal number, or one hexadecimal number after 0x. */
bool string_to_number(const char *text, uint64_t *out);
/* The edits that turn a into b, for "did you mean". */
size_t string_distance(const char *a, const char *b);

/* One copy of each string, so that equal strings are equal pointers. Zeroed means empty. */
struct string_set {
	struct table table;
	struct arena arena;
};

/* The set's copy, valid until string_set_free(). */
const char *string_set_add(struct string_set *set, const char *text);
bool string_set_has(const struct string_set *set, const char *text);
void string_set_free(struct string_set *set);
