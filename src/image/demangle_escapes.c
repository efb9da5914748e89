#include "image/demangle_escapes.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/strings.h"

#define OCAML_PREFIX "caml"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* These give what follows the part that they read, or NULL if it is malformed. */
static const char *add_java_class(struct buffer *text, const char *at)
{
	size_t length = strcspn(at, ";() ");

	if (!length || at[length] != ';')
		return NULL;
	for (size_t i = 0; i < length; i++)
		buffer_add_char(text, (char)(at[i] == '/' ? '.' : at[i]));
	return at + length + 1;
}

static const char *add_java_type(struct buffer *text, const char *at)
{
	static const char letters[] = "BCDFIJSVZ";
	static const char *const primitives[] = { "byte", "char",  "double", "float",  "int",
						  "long", "short", "void",   "boolean" };
	size_t dimensions = strspn(at, "[");
	char letter = at[dimensions];

	at += dimensions + 1;
	if (letter == 'L')
		at = add_java_class(text, at);
	else if (letter && strchr(letters, letter))
		buffer_add_text(text, primitives[strchr(letters, letter) - letters]);
	else
		return NULL;
	while (dimensions--)
		buffer_add_text(text, "[]");
	return at;
}

char *demangle_java(const char *name)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_BUFFER struct buffer result_type = { 0 };
	const char *at = name[0] == 'L' ? add_java_class(&text, name + 1) : NULL;
	size_t length = at ? strcspn(at, "(:; ") : 0;

	if (!length || at[length] != '(')
		return NULL;
	/* perf puts no dot before <init>. */
	buffer_format(&text, "%s%.*s(", *at == '<' ? "" : ".", (int)length, at);
	for (at += length + 1; at && *at != ')';) {
		at = add_java_type(&text, at);
		if (at && *at != ')')
			buffer_add_text(&text, ", ");
	}
	at = at ? add_java_type(&result_type, at + 1) : NULL;
	return at && !*at ? must_format("%s)", buffer_string(&text)) : NULL;
}

/* The byte that "$XX" stands for, or 0. */
static char ocaml_escape(const char *at)
{
	if (at[0] != '$' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
		return 0;
	return (char)strtoul((const char[]){ at[1], at[2], 0 }, NULL, 16);
}

char *demangle_ocaml(const char *name)
{
	AUTO_BUFFER struct buffer text = { 0 };
	const char *at;

	if (!string_starts_with(name, OCAML_PREFIX))
		return NULL;
	at = name + strlen(OCAML_PREFIX);
	if (*at < 'A' || *at > 'Z') /* Only a module's name begins with a capital. */
		return NULL;
	while (*at) {
		if (string_starts_with(at, "__")) {
			buffer_add_char(&text, '.');
			at += strlen("__");
		} else if (ocaml_escape(at)) {
			buffer_add_char(&text, ocaml_escape(at));
			at += strlen("$XX");
		} else {
			buffer_add_char(&text, *at++);
		}
	}
	return must_strdup(buffer_string(&text));
}

static void add_utf8(struct buffer *text, uint32_t code)
{
	unsigned tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buffer_add_char(text, (char)((tail ? 0xff80U >> tail : 0) | code >> 6 * tail));
	while (tail--)
		buffer_add_char(text, (char)(0x80 | (code >> 6 * tail & 0x3f)));
}

/* Gives what follows the character or escape that it added. */
static const char *add_rust_character(struct buffer *text, const char *at)
{
	static const char *const escapes[][2] = {
		{ "$SP$", "@" }, { "$BP$", "*" }, { "$RF$", "&" }, { "$LT$", "<" }, { "$GT$", ">" },
		{ "$LP$", "(" }, { "$RP$", ")" }, { "$C$", "," },  { "..", "::" },
	};
	size_t digits = string_starts_with(at, "$u") ? strspn(at + 2, HEX_DIGITS) : 0;
	unsigned long code = digits && at[2 + digits] == '$' ? strtoul(at + 2, NULL, 16) : 0;

	if (code && code <= 0x10ffff) {
		add_utf8(text, (uint32_t)code);
		return at + strlen("$u$") + digits;
	}
	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++) {
		if (string_starts_with(at, escapes[i][0])) {
			buffer_add_text(text, escapes[i][1]);
			return at + strlen(escapes[i][0]);
		}
	}
	buffer_add_char(text, *at);
	return at + 1;
}

char *demangle_rust_escapes(const char *name)
{
	AUTO_BUFFER struct buffer text = { 0 };

	while (*name)
		name = add_rust_character(&text, name);
	return must_strdup(buffer_string(&text));
}
