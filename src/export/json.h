/* Writes JSON as it goes, with commas where they belong. */
#pragma once

#include "export/sink.h"

struct json {
	struct buffer *text;
	struct sink *sink; /* Drained as the text grows; may be NULL. */
	bool needs_comma;
	bool is_in_html; /* No "<" is written, so nothing can end the script element. */
};

static inline struct json json_to_sink(struct sink *sink)
{
	return (struct json){ .text = &sink->text, .sink = sink };
}

/* Gives the text, to which the caller adds one whole value. */
static inline struct buffer *json_value(struct json *json)
{
	if (json->sink)
		sink_drain(json->sink);
	if (json->needs_comma)
		buffer_add_char(json->text, ',');
	json->needs_comma = true;
	return json->text;
}

/* Values, or members, that are JSON already. */
static inline void json_raw(struct json *json, const char *text)
{
	buffer_add_text(json_value(json), text);
}

static inline void json_unsigned(struct json *json, uint64_t number)
{
	buffer_add_unsigned(json_value(json), number, 0, ' ');
}

void json_signed(struct json *json, int64_t number);
void json_bool(struct json *json, bool value);
/* Spelled as buffer_add_name() does. NULL is null. */
void json_string(struct json *json, const char *text);
/* A string such as "0x1f", as a reader's numbers may hold only 53 bits. */
void json_address(struct json *json, uint64_t address);
void json_milliseconds(struct json *json, uint64_t nanoseconds);

/* The key needs no escaping. Gives json, for writing the member's value. */
struct json *json_key(struct json *json, const char *key);
/* For a key that comes from a recording. */
void json_foreign_key(struct json *json, const char *key);
/* The bracket is one of "[{", or one of "]}". */
void json_open(struct json *json, char bracket);
void json_close(struct json *json, char bracket);
/* An array of one value, which is JSON already, count times. */
void json_repeat(struct json *json, const char *value, size_t count);
