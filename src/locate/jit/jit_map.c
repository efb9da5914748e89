#include "locate/jit/jit_map.h"

#include <ctype.h>

#include "base/sort.h"
#include "base/strings.h"

#define BLANKS " \t"

static bool take_number(char **rest, uint64_t *number)
{
	char *start = *rest + strspn(*rest, BLANKS);

	*number = strtoull(start, rest, 16);
	return isxdigit((unsigned char)*start) && isblank((unsigned char)**rest);
}

static void parse_line(char *line, struct symtab *tab)
{
	uint64_t start, size;
	size_t length;

	if (!take_number(&line, &start) || !take_number(&line, &size))
		return;
	line += strspn(line, BLANKS);
	for (length = strlen(line); length && isblank((unsigned char)line[length - 1]);)
		line[--length] = '\0';
	if (length && start + size > start)
		vector_push(&tab->symbols,
			    (struct symbol){ .start = start, .end = start + size, .name = line });
}

/* The names lie in the order of their lines. */
static bool is_listed_later(const struct symbol *a, const struct symbol *b)
{
	return a->name > b->name;
}

static size_t drop_overwritten(struct symtab *tab)
{
	struct symbol *symbols = tab->symbols.items;
	size_t kept = 0, lost = 0;

	for (size_t i = 0; i < tab->symbols.count; i++) {
		struct symbol *last = kept ? &symbols[kept - 1] : NULL;
		bool overlaps = last && symbols[i].start < last->end;

		lost += overlaps && !string_equals(last->name, symbols[i].name);
		if (overlaps && symbols[i].start == last->start)
			*last = symbols[i];
		else if (!overlaps || is_listed_later(&symbols[i], last))
			symbols[kept++] = symbols[i];
	}
	tab->symbols.count = kept;
	return lost;
}

size_t jit_map_parse(struct text_file *text, struct symtab *tab)
{
	for (char *line; (line = text_file_line(text));)
		parse_line(line, tab);
	sort_by_leading_u64(tab->symbols.items, tab->symbols.count, sizeof(struct symbol));
	return drop_overwritten(tab);
}
