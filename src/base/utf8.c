#include "base/utf8.h"

#include <stdint.h>

/* 0 unless a printable character of several bytes starts here. */
static size_t sequence_length(const unsigned char *text)
{
	static const uint32_t smallest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t code = text[0] & (0xffU >> length);

	if (text[0] < 0xc0)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

size_t utf8_printable_prefix(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;
	size_t size = 0, length;

	do {
		while (bytes[size] >= ' ' && bytes[size] < 0x7f)
			size++;
		length = sequence_length(bytes + size);
		size += length;
	} while (length);
	return size;
}
