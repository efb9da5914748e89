/*
 * How a pack spells its values: numbers in LEB128, and bytes after their length. A row is such a
 * run of bytes. A reader gets 0 for a field past a row's end, so rows can gain fields at the end.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* Interleaves negative and positive differences, so that small ones of either sign are short. */
static inline uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

static inline void put_number(struct buffer *out, uint64_t number)
{
	buffer_add_uleb(out, number);
}

static inline uint64_t take_number(struct cursor *c)
{
	if (cursor_left(c) && *c->pos < 0x80)
		return *c->pos++;
	return cursor_uleb(c);
}

/* A value as its difference from *last, which becomes the value. */
static inline void put_change(struct buffer *out, uint64_t *last, uint64_t value)
{
	put_number(out, zigzag(value - *last));
	*last = value;
}

static inline uint64_t take_change(struct cursor *c, uint64_t *last)
{
	return *last += unzigzag(take_number(c));
}

static inline void put_bytes(struct buffer *out, struct bytes bytes)
{
	put_number(out, bytes.size);
	buffer_add(out, bytes.data, bytes.size);
}

static inline struct bytes take_bytes(struct cursor *c)
{
	return cursor_bytes(c, take_number(c));
}

/* Empties row, for the next one. */
static inline void put_row(struct buffer *out, struct buffer *row)
{
	put_bytes(out, buffer_bytes(row));
	row->size = 0;
}

static inline struct cursor take_row(struct cursor *c)
{
	return cursor_over(take_bytes(c), false);
}

/* text may be NULL. */
static inline void put_string(struct buffer *out, const char *text)
{
	put_bytes(out, (struct bytes){ (const uint8_t *)text, text ? strlen(text) + 1 : 0 });
}

/* The result points into the cursor's bytes, or is NULL. */
static inline const char *take_optional_string(struct cursor *c)
{
	struct bytes text = take_bytes(c);

	return text.size ? bytes_string(text, 0) : NULL;
}

static inline const char *take_string(struct cursor *c)
{
	return bytes_string(take_bytes(c), 0);
}

/* Splits a section into its columns. Those that an older pack lacks are empty. */
static inline void take_columns(struct bytes section, struct cursor *columns, size_t count)
{
	struct cursor c = cursor_over(section, false);

	for (size_t i = 0; i < count; i++)
		columns[i] = take_row(&c);
}

static inline size_t count_rows(struct cursor rows)
{
	size_t count = 0;

	for (; cursor_left(&rows); count++)
		take_bytes(&rows);
	return count;
}
