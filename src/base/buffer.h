/* Text or bytes being put together in memory. Zeroed means empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cursor.h"

struct buffer {
	char *data;
	size_t size, capacity;
};

/* As buffer_reserve(), for a size that an input decides. False if there is not the memory. */
bool buffer_try_reserve(struct buffer *buffer, size_t more);
void buffer_grow(struct buffer *buffer, size_t more);
void buffer_free(struct buffer *buffer);

#define AUTO_BUFFER __attribute__((cleanup(buffer_free)))

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ (const uint8_t *)buffer->data, buffer->size };
}

/* Room for this many more bytes. The caller adds what it wrote there to size. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (__builtin_expect(buffer->capacity - buffer->size <= more, 0))
		buffer_grow(buffer, more);
	return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
	*buffer_reserve(buffer, 1) = c;
	buffer->size++;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count);
/* Numbers are right-aligned in width columns, which may be 0. */
void buffer_add_unsigned(struct buffer *buffer, uint64_t number, unsigned width, char padding);
void buffer_add_signed(struct buffer *buffer, int64_t number, unsigned width);
void buffer_add_hex(struct buffer *buffer, uint64_t number, unsigned width);
/* Put blanks after or before the text from start on, until it is width long. */
void buffer_align_left(struct buffer *buffer, size_t start, size_t width);
void buffer_align_right(struct buffer *buffer, size_t start, size_t width);
/* Seven bits to a byte, lowest first, as cursor_uleb() reads it. */
void buffer_add_uleb(struct buffer *buffer, uint64_t number);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a name from a file, with control characters and invalid UTF-8 spelled \xNN. */
void buffer_add_name(struct buffer *buffer, const char *name);
/* The same, padded to width bytes: on the left, or on the right if width is negative. */
void buffer_add_padded_name(struct buffer *buffer, const char *name, int width);

/* The contents as a C string, valid until the buffer changes. */
const char *buffer_string(struct buffer *buffer);
