/*
 * The only way file bytes are read. A read past the end gives 0 and sets overrun, so a caller
 * reads a whole structure and tests once.
 */
#pragma once

#include <byteswap.h>
#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Borrowed memory. */
struct bytes {
	const uint8_t *data;
	size_t size;
};

struct cursor {
	const uint8_t *pos, *end;
	bool swap, overrun;
};

/* Whether numbers stored in this byte order must be swapped to be used here. */
static inline bool needs_swap(bool big_endian)
{
	return big_endian != (BYTE_ORDER == BIG_ENDIAN);
}

/* The part of [offset, offset + size) that exists. */
static inline struct bytes bytes_slice(struct bytes all, uint64_t offset, uint64_t size)
{
	if (offset >= all.size)
		return (struct bytes){ 0 };
	return (struct bytes){ all.data + offset, size < all.size - offset
							  ? (size_t)size
							  : all.size - (size_t)offset };
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline struct cursor cursor_over(struct bytes bytes, bool swap)
{
	return (struct cursor){ bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, swap,
				false };
}

static inline size_t cursor_left(const struct cursor *c)
{
	return (size_t)(c->end - c->pos);
}

static inline void cursor_fail(struct cursor *c)
{
	c->pos = c->end;
	c->overrun = true;
}

/* The next size bytes, or none if fewer are left. */
static inline struct bytes cursor_bytes(struct cursor *c, uint64_t size)
{
	struct bytes taken = { c->pos, (size_t)size };

	if (size > cursor_left(c)) {
		cursor_fail(c);
		return (struct bytes){ 0 };
	}
	if (size)
		c->pos += size;
	return taken;
}

static inline void cursor_skip(struct cursor *c, uint64_t size)
{
	cursor_bytes(c, size);
}

static inline struct cursor cursor_at(struct bytes bytes, uint64_t offset, bool swap)
{
	struct cursor c = cursor_over(bytes, swap);

	cursor_skip(&c, offset);
	return c;
}

/* A cursor over the next size bytes, which c steps past. */
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
	struct cursor part = cursor_over(cursor_bytes(c, size), c->swap);

	part.overrun = c->overrun;
	return part;
}

static inline void cursor_copy(struct cursor *c, void *out, size_t size)
{
	if (__builtin_expect(cursor_left(c) < size, 0)) {
		cursor_fail(c);
		memset(out, 0, size);
		return;
	}
	memcpy(out, c->pos, size);
	c->pos += size;
}

static inline uint8_t cursor_u8(struct cursor *c)
{
	uint8_t v;

	cursor_copy(c, &v, sizeof(v));
	return v;
}

static inline uint16_t cursor_u16(struct cursor *c)
{
	uint16_t v;

	cursor_copy(c, &v, sizeof(v));
	return c->swap ? bswap_16(v) : v;
}

static inline uint32_t cursor_u32(struct cursor *c)
{
	uint32_t v;

	cursor_copy(c, &v, sizeof(v));
	return c->swap ? bswap_32(v) : v;
}

static inline uint64_t cursor_u64(struct cursor *c)
{
	uint64_t v;

	cursor_copy(c, &v, sizeof(v));
	return c->swap ? bswap_64(v) : v;
}

/* A target's word, of 8 bytes or 4. */
static inline uint64_t cursor_word(struct cursor *c, bool is_64)
{
	return is_64 ? cursor_u64(c) : cursor_u32(c);
}

static inline uint64_t cursor_leb128(struct cursor *c, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		byte = cursor_u8(c);
		if (shift < 64) {
			value |= (uint64_t)(byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);
	if (is_signed && shift < 64 && (byte & 0x40))
		value |= UINT64_MAX << shift;
	return value;
}

static inline uint64_t cursor_uleb(struct cursor *c)
{
	return cursor_leb128(c, false);
}

static inline int64_t cursor_sleb(struct cursor *c)
{
	return (int64_t)cursor_leb128(c, true);
}

/* A string that ends inside the cursor's bytes; "" if it does not. */
static inline const char *cursor_string(struct cursor *c)
{
	const char *text = (const char *)c->pos;
	const uint8_t *nul = cursor_left(c) ? memchr(c->pos, 0, cursor_left(c)) : NULL;

	if (!nul) {
		cursor_fail(c);
		return "";
	}
	c->pos = nul + 1;
	return text;
}

/* The string at an offset of a string table; "" if there is none. */
static inline const char *bytes_string(struct bytes table, uint64_t offset)
{
	struct cursor c = cursor_at(table, offset, false);

	return cursor_string(&c);
}
