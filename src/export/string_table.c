#include "export/string_table.h"

struct numbered_string {
	uint32_t number;
	char text[];
};

static bool has_text(const void *item, const void *text)
{
	return string_equals(((const struct numbered_string *)item)->text, text);
}

uint32_t string_table_add(struct string_table *table, const char *text)
{
	size_t length = strlen(text);
	uint64_t hash = hash_bytes(text, length);
	struct numbered_string *string = table_find(&table->by_text, hash, has_text, text);

	if (!string) {
		string = arena_alloc(&table->arena, sizeof(*string) + length + 1);
		string->number = (uint32_t)table->strings.count;
		memcpy(string->text, text, length + 1);
		table_insert(&table->by_text, hash, string);
		vector_push(&table->strings, string->text);
	}
	return string->number;
}

void string_table_free(struct string_table *table)
{
	vector_free(&table->strings);
	table_free(&table->by_text);
	arena_free(&table->arena);
}
