#include "base/build_id.h"

#include "base/alloc.h"

struct build_id build_id_from(struct bytes bytes)
{
	struct build_id id = { .size = (uint8_t)MIN(bytes.size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return id;
}

bool build_id_equals(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text text = { { 0 } };

	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = "0123456789abcdef"[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = "0123456789abcdef"[id->bytes[i] & 15];
	}
	return text;
}
