#include "export/json.h"

#include "base/clock.h"
#include "base/json.h"

#define MILLISECOND_DECIMALS 6

void json_signed(struct json *json, int64_t number)
{
	buffer_add_signed(json_value(json), number, 0);
}

void json_bool(struct json *json, bool value)
{
	json_raw(json, value ? "true" : "false");
}

static void escape_for_html(struct buffer *text, size_t start)
{
	AUTO_FREE char *string = must_strndup(text->data + start, text->size - start);

	text->size = start;
	for (const char *c = string; *c; c++) {
		if (*c == '<')
			buffer_add_text(text, "\\u003c");
		else
			buffer_add_char(text, *c);
	}
}

void json_string(struct json *json, const char *text)
{
	size_t start = json_value(json)->size;

	json_add_name(json->text, text);
	if (json->is_in_html)
		escape_for_html(json->text, start);
}

void json_address(struct json *json, uint64_t address)
{
	json_raw(json, "\"0x");
	buffer_add_hex(json->text, address, 0);
	buffer_add_char(json->text, '"');
}

void json_milliseconds(struct json *json, uint64_t nanoseconds)
{
	json_unsigned(json, nanoseconds / NANOSECONDS_PER_MILLISECOND);
	if (nanoseconds % NANOSECONDS_PER_MILLISECOND) {
		buffer_add_char(json->text, '.');
		buffer_add_unsigned(json->text, nanoseconds % NANOSECONDS_PER_MILLISECOND,
				    MILLISECOND_DECIMALS, '0');
	}
}

struct json *json_key(struct json *json, const char *key)
{
	buffer_add_char(json_value(json), '"');
	buffer_add_text(json->text, key);
	buffer_add_text(json->text, "\":");
	json->needs_comma = false;
	return json;
}

void json_foreign_key(struct json *json, const char *key)
{
	json_string(json, key);
	buffer_add_char(json->text, ':');
	json->needs_comma = false;
}

void json_open(struct json *json, char bracket)
{
	buffer_add_char(json_value(json), bracket);
	json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
	buffer_add_char(json->text, bracket);
	json->needs_comma = true;
}

void json_repeat(struct json *json, const char *value, size_t count)
{
	size_t size = strlen(value);

	json_open(json, '[');
	while (count--)
		buffer_add(json_value(json), value, size);
	json_close(json, ']');
}
