#include "locate/kernel/kallsyms.h"

#include <inttypes.h>

#include "base/strings.h"

/* kallsyms gives no sizes. No kernel function is near this one. */
#define LARGEST_FUNCTION ((uint64_t)1 << 20)
#define SHORT_LINE 32
#define MOST_RESERVED ((size_t)1 << 20)

struct kallsyms_source {
	const char *name;
	struct bytes text; /* Empty if the name is a path to read. */
	struct error *err;
};

static bool is_module_named(const void *item, const void *name)
{
	return string_equals(((const struct kallsyms_module *)item)->name, name);
}

const struct kallsyms_module *kallsyms_module(const struct kallsyms *kallsyms, const char *name)
{
	return table_find(&kallsyms->modules, hash_string(name), is_module_named, name);
}

static struct symtab *table_of(struct kallsyms *kallsyms, const char *module_name, uint64_t address)
{
	struct kallsyms_module *module;

	if (*module_name != '[')
		return &kallsyms->core;
	module = (struct kallsyms_module *)kallsyms_module(kallsyms, module_name);
	if (!module) {
		module = NEW(struct kallsyms_module);
		module->name = module_name;
		module->lowest = address;
		table_insert(&kallsyms->modules, hash_string(module_name), module);
	}
	module->lowest = MIN(module->lowest, address);
	module->highest = MAX(module->highest, address);
	return &module->symbols;
}

/* Ends the word at *rest, and moves *rest past it. */
static char *take_word(char **rest)
{
	char *word = *rest, *end;

	while (*word == ' ' || *word == '\t')
		word++;
	if (!*word)
		return *rest = word;
	end = word[1] == ' ' ? word + 1 : MIN(strchrnul(word, ' '), strchrnul(word, '\t'));
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

static uint64_t take_hex(char **rest)
{
	/* 1 + the value of each digit. A branch between digits and letters would be mispredicted.
	 */
	static const uint8_t digits[UINT8_MAX + 1] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	uint64_t value = 0;
	char *next = *rest;

	while (*next == ' ' || *next == '\t')
		next++;
	for (; digits[(uint8_t)*next]; next++)
		value = value << 4 | (digits[(uint8_t)*next] - 1);
	*rest = next;
	return value;
}

static void note_bound(struct kallsyms *kallsyms, const char *name, uint64_t address)
{
	if (string_equals(name, "_etext"))
		kallsyms->text_end = address;
	else if (string_equals(name, "_edata"))
		kallsyms->data_end = address;
}

/* "ADDRESS TYPE NAME [MODULE]". Returns whether the line has that form. */
static bool parse_line(struct kallsyms *kallsyms, char *line)
{
	uint64_t address = take_hex(&line);
	const char *type = take_word(&line), *name = take_word(&line);
	bool is_code = (*type | 0x20) == 't' || (*type | 0x20) == 'w';

	if (!*name || type[1])
		return false;
	if (name[0] == '_' && name[1] == 'e')
		note_bound(kallsyms, name, address);
	if (address && (is_code || string_equals(name, "_text")) && name[0] != '$' &&
	    !string_starts_with(name, ".L")) {
		struct symtab *tab = table_of(kallsyms, take_word(&line), address);
		struct symbol *symbol = vector_add(&tab->symbols);

		symbol->start = address;
		symbol->end = address + MIN(LARGEST_FUNCTION, ~address);
		symbol->name = name;
		symbol->binding = *type == 'T'	 ? SYMBOL_GLOBAL
				  : *type == 't' ? SYMBOL_LOCAL
						 : SYMBOL_WEAK;
		symbol->is_unsized = true;
	}
	return true;
}

static bool parse(struct kallsyms *kallsyms, const char *name, struct error *err)
{
	bool any = false;

	/* Only the part that is filled takes memory, and it is not copied as it grows. */
	vector_reserve(&kallsyms->core.symbols,
		       MIN(kallsyms->text.content.size / SHORT_LINE, MOST_RESERVED));
	for (char *line; (line = text_file_line(&kallsyms->text));)
		any |= parse_line(kallsyms, line);
	if (!any)
		return error_set(err, ERROR_FORMAT,
				 "%s has no lines of the form 'ADDRESS TYPE NAME'", name);
	if (!kallsyms->core.symbols.count && !kallsyms->modules.count)
		return error_set(err, ERROR_NO_DATA,
				 "%s hides its addresses, as it does from all but root", name);
	return true;
}

/* A variable ends where any next symbol starts, so the last one is left out. */
void kallsyms_add_variables(const char *path, uint64_t shift, struct symtab *tab)
{
	struct symbol last = { 0 };
	struct text_file text = { 0 };
	struct error err;

	if (!text_file_read(path, &text, &err))
		return;
	for (char *line; (line = text_file_line(&text));) {
		uint64_t address = take_hex(&line) + shift;
		const char *type = take_word(&line), *name = take_word(&line);

		if (!*name || *take_word(&line) == '[')
			continue;
		if (last.name && address > last.start) {
			last.end = address;
			last.name = arena_strdup(&tab->names, last.name);
			vector_push(&tab->symbols, last);
		}
		last = (struct symbol){ .start = address,
					.name = strchr("bBdDrR", *type) ? name : NULL };
	}
	text_file_free(&text);
}

uint64_t kallsyms_address(const struct kallsyms *kallsyms, const char *name)
{
	vector_for_each(symbol, &kallsyms->core.symbols) {
		if (string_equals(symbol->name, name))
			return symbol->start;
	}
	return 0;
}

static void free_kallsyms(void *value)
{
	struct kallsyms *kallsyms = value;

	table_for_each(slot, &kallsyms->modules) {
		symtab_free(&((struct kallsyms_module *)slot->item)->symbols);
		free(slot->item);
	}
	table_free(&kallsyms->modules);
	symtab_free(&kallsyms->core);
	text_file_free(&kallsyms->text);
	free(kallsyms);
}

static void *make_kallsyms(void *context, size_t *size)
{
	const struct kallsyms_source *source = context;
	struct kallsyms *kallsyms = NEW(struct kallsyms);
	bool is_read =
		source->text.size
			? text_file_copy(source->name, source->text, &kallsyms->text, source->err)
			: text_file_read(source->name, &kallsyms->text, source->err);

	if (!is_read || !parse(kallsyms, source->name, source->err)) {
		free_kallsyms(kallsyms);
		return NULL;
	}
	*size = kallsyms->text.content.size + kallsyms->core.symbols.count * sizeof(struct symbol);
	return kallsyms;
}

static const struct recipe recipe = { make_kallsyms, free_kallsyms };

/* The running kernel's list has no time of change. It is the same while its modules are. */
static char *host_version(void)
{
	AUTO_BUFFER struct buffer version = { 0 };
	struct text_file modules = { 0 };
	struct error ignored;

	buffer_add_text(&version, HOST_KALLSYMS);
	text_file_read("/proc/modules", &modules, &ignored);
	for (char *line; (line = text_file_line(&modules));) {
		const char *address = strstr(line, " 0x");

		buffer_format(&version, " %s", take_word(&line));
		buffer_format(&version, " %s%s", take_word(&line), address ? address : "");
	}
	text_file_free(&modules);
	return must_strdup(buffer_string(&version));
}

const struct stored *kallsyms_read(struct holder *holder, const char *path, struct error *err)
{
	/* A pipe can be read only once, and its time changes with that. */
	AUTO_FREE char *key = string_equals(path, HOST_KALLSYMS) ? host_version()
			      : file_is_regular(path)		 ? file_version(path)
								 : must_strdup(path);

	return holder_get(holder, &recipe, key, &(struct kallsyms_source){ path, .err = err });
}

const struct stored *kallsyms_copy(struct holder *holder, const char *name, struct bytes text,
				   struct error *err)
{
	AUTO_FREE char *key =
		must_format("%zu bytes %" PRIx64, text.size, hash_bytes(text.data, text.size));

	return holder_get(holder, &recipe, key, &(struct kallsyms_source){ name, text, err });
}
