#include "base/strings.h"

#include <ctype.h>
#include <errno.h>

#include "base/alloc.h"

bool string_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && string_equals(text + length - suffix_length, suffix);
}

char *string_trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isblank((unsigned char)text[length - 1]);)
		text[--length] = '\0';
	return text;
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_directory(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? must_strndup(path, MAX((size_t)(slash - path), 1)) : must_strdup(".");
}

bool string_to_number(const char *text, uint64_t *out)
{
	char *end;

	errno = 0;
	*out = strtoull(text, &end, string_starts_with(text, "0x") ? 16 : 10);
	return isdigit((unsigned char)text[0]) && !*end && !errno;
}

size_t string_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	AUTO_FREE size_t *row = must_zalloc(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

static bool is_same_string(const void *item, const void *key)
{
	return string_equals(item, key);
}

const char *string_set_add(struct string_set *set, const char *text)
{
	uint64_t hash = hash_string(text);
	char *copy = table_find(&set->table, hash, is_same_string, text);

	if (!copy) {
		copy = arena_strdup(&set->arena, text);
		table_insert(&set->table, hash, copy);
	}
	return copy;
}

bool string_set_has(const struct string_set *set, const char *text)
{
	return table_find(&set->table, hash_string(text), is_same_string, text) != NULL;
}

void string_set_free(struct string_set *set)
{
	table_free(&set->table);
	arena_free(&set->arena);
}
