#include "present/short_name.h"

#include "base/strings.h"

/* Shorter argument lists are kept, which also spares such names as Python's <listcomp>. */
#define LONGEST_KEPT_ARGUMENTS 8

/* More than 1 for "operator<" and "->", whose < or > is no bracket. */
static size_t token_length(const char *text)
{
	const size_t word = strlen("operator");

	if (string_starts_with(text, "operator"))
		return word + strspn(text + word, text[word] == '<' ? "<=>" : "-=>");
	return string_starts_with(text, "->") ? strlen("->") : 1;
}

/* A row's label starts with such as "[k] ". */
static const char *after_mode(const char *name)
{
	return name[0] == '[' && name[1] && string_starts_with(name + 2, "] ")
		       ? name + strlen("[k] ")
		       : name;
}

void name_fold_arguments(struct buffer *folded, const char *name, const char *mark)
{
	const char *uncopied = name, *start = after_mode(name);
	size_t depth = 0;

	/* Rust's leading "<T as Trait>" is no list. */
	for (const char *c = start + (*start == '<'); *c; c += token_length(c)) {
		if (*c == '<' && depth++ == 0) {
			start = c + 1;
		} else if (*c == '>' && depth && --depth == 0 &&
			   c - start > LONGEST_KEPT_ARGUMENTS) {
			buffer_add(folded, uncopied, (size_t)(start - uncopied));
			buffer_add_text(folded, mark);
			uncopied = c;
		}
	}
	buffer_add_text(folded, uncopied);
}
