#include "base/buffer.h"

#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

#define PAST_EIGHT_DIGITS 100000000

bool buffer_try_reserve(struct buffer *buffer, size_t more)
{
	size_t capacity = MAX(buffer->size + more + 1, MAX(buffer->capacity * 2, 256));
	char *data;

	if (buffer->capacity - buffer->size > more)
		return true;
	data = more < SIZE_MAX - buffer->size ? try_resize(buffer->data, capacity, 1) : NULL;
	if (data)
		*buffer = (struct buffer){ data, buffer->size, capacity };
	return data;
}

void buffer_grow(struct buffer *buffer, size_t more)
{
	if (!buffer_try_reserve(buffer, more))
		on_out_of_memory();
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count)
{
	memset(buffer_reserve(buffer, count), c, count);
	buffer->size += count;
}

/* Appends a field of at least width columns, and returns its end. There is room after that. */
static inline char *add_field(struct buffer *buffer, unsigned digits, unsigned width, char padding)
{
	size_t size = MAX(digits, width);
	char *field = buffer_reserve(buffer, size + 16);

	memset(field, padding, 16);
	if (size > 16)
		memset(field, padding, size);
	buffer->size += size;
	return field + size;
}

/* A digit in each byte, the first in the lowest. All lanes are divided by one multiplication. */
static inline uint64_t spread_digits(uint32_t number)
{
	uint64_t lanes = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = lanes * 10486 >> 20 & 0x0000007f0000007f, tens;

	lanes = (lanes - hundreds * 100) << 16 | hundreds;
	tens = lanes * 103 >> 10 & 0x000f000f000f000f;
	return (lanes - tens * 10) << 8 | tens;
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t number, unsigned width, char padding)
{
	unsigned zeros;
	uint64_t digits;

	if (number >= PAST_EIGHT_DIGITS) {
		buffer_add_unsigned(buffer, number / PAST_EIGHT_DIGITS, MAX(width, 8) - 8, padding);
		number %= PAST_EIGHT_DIGITS;
		width = 8;
		padding = '0';
	}
	digits = spread_digits((uint32_t)number);
	zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
	digits = htole64((digits | 0x3030303030303030) >> zeros * 8);
	memcpy(add_field(buffer, 8 - zeros, width, padding) - (8 - zeros), &digits, sizeof(digits));
}

void buffer_add_signed(struct buffer *buffer, int64_t number, unsigned width)
{
	if (number < 0)
		buffer_format(buffer, "%*" PRId64, (int)width, number);
	else
		buffer_add_unsigned(buffer, (uint64_t)number, width, ' ');
}

void buffer_add_hex(struct buffer *buffer, uint64_t number, unsigned width)
{
	char *end = add_field(buffer, (unsigned)(67 - __builtin_clzll(number | 1)) / 4, width, ' ');

	do
		*--end = "0123456789abcdef"[number & 15];
	while (number >>= 4);
}

void buffer_align_left(struct buffer *buffer, size_t start, size_t width)
{
	buffer_add_repeated(buffer, ' ', width - MIN(width, buffer->size - start));
}

void buffer_align_right(struct buffer *buffer, size_t start, size_t width)
{
	size_t length = buffer->size - start;

	if (length >= width)
		return;
	buffer_add_repeated(buffer, ' ', width - length);
	memmove(buffer->data + start + width - length, buffer->data + start, length);
	memset(buffer->data + start, ' ', width - length);
}

void buffer_add_uleb(struct buffer *buffer, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_add_char(buffer, (char)(number | 0x80));
	buffer_add_char(buffer, (char)number);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 128;;) {
		va_list arguments;
		int length;

		va_start(arguments, format);
		length = vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
		va_end(arguments);
		if (length < 0)
			return;
		if ((size_t)length < room) {
			buffer->size += (size_t)length;
			return;
		}
		room = (size_t)length + 1;
	}
}

void buffer_add_name(struct buffer *buffer, const char *name)
{
	for (;;) {
		size_t printable = utf8_printable_prefix(name);

		buffer_add(buffer, name, printable);
		name += printable;
		if (!*name)
			return;
		buffer_format(buffer, "\\x%02x", (unsigned char)*name++);
	}
}

void buffer_add_padded_name(struct buffer *buffer, const char *name, int width)
{
	size_t start = buffer->size;

	buffer_add_name(buffer, name);
	if (width > 0)
		buffer_align_right(buffer, start, (size_t)width);
	else
		buffer_align_left(buffer, start, (size_t)abs(width));
}

const char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}
