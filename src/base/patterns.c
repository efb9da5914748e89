#include "base/patterns.h"

#include "base/buffer.h"
#include "base/strings.h"

#define ANY_CASE "(?i)"

/* What pprof's expressions have and POSIX's lack. regcomp() would take "\d" for a "d". */
static const struct {
	const char *pprof, *posix;
	bool is_in_brackets;
} spellings[] = {
	{ "(?:", "(", false },	{ "\\d", "[0-9]", false },     { "\\D", "[^0-9]", false },
	{ "\\d", "0-9", true }, { "\\w", "[:alnum:]_", true }, { "\\s", "[:space:]", true },
};

/* The length of what starts the text and must stay together: an escape, a class or a character. */
static size_t token_length(const char *text, bool is_in_brackets)
{
	const char *class_end = string_starts_with(text, "[:") ? strstr(text, ":]") : NULL;
	size_t length = 1;

	if (is_in_brackets)
		return class_end ? (size_t)(class_end - text) + strlen(":]") : 1;
	if (*text != '[')
		return *text == '\\' && text[1] ? 2 : 1;
	/* A "]" that comes first in brackets does not close them. */
	length += text[length] == '^';
	return length + (text[length] == ']');
}

static void add_as_posix(struct buffer *out, const char *text)
{
	for (bool is_in_brackets = false; *text;) {
		size_t i = 0, length = token_length(text, is_in_brackets);

		while (i < ARRAY_SIZE(spellings) &&
		       (spellings[i].is_in_brackets != is_in_brackets ||
			!string_starts_with(text, spellings[i].pprof)))
			i++;
		if (i < ARRAY_SIZE(spellings)) {
			buffer_add_text(out, spellings[i].posix);
			text += strlen(spellings[i].pprof);
			continue;
		}
		buffer_add(out, text, length);
		is_in_brackets = is_in_brackets ? *text != ']' : *text == '[';
		text += length;
	}
}

bool patterns_add(struct patterns *patterns, const char *option, const char *text,
		  struct error *err)
{
	regex_t *pattern = NEW(regex_t);
	bool ignores_case = string_starts_with(text, ANY_CASE);
	AUTO_BUFFER struct buffer posix = { 0 };
	char reason[100];
	int code;

	add_as_posix(&posix, ignores_case ? text + strlen(ANY_CASE) : text);
	code = regcomp(pattern, buffer_string(&posix),
		       REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0));
	if (code == 0) {
		vector_push(&patterns->all, pattern);
		return true;
	}
	regerror(code, pattern, reason, sizeof(reason));
	free(pattern);
	return error_usage(
		err,
		"--%s: '%s' is not a regular expression (%s); put \\ before a character such as ( or [ to match it",
		option, text, reason);
}

bool patterns_match(const struct patterns *patterns, const char *name)
{
	vector_for_each(pattern, &patterns->all) {
		if (regexec(*pattern, name ?: "[unknown]", 0, NULL, 0) == 0)
			return true;
	}
	return false;
}

void patterns_free(struct patterns *patterns)
{
	vector_for_each(pattern, &patterns->all) {
		regfree(*pattern);
		free(*pattern);
	}
	vector_free(&patterns->all);
}
