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

static void spell(struct bytes id, char *hex)
{
	for (size_t i = 0; i < id.size; i++) {
		hex[2 * i] = "0123456789abcdef"[id.data[i] >> 4];
		hex[2 * i + 1] = "0123456789abcdef"[id.data[i] & 15];
	}
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text text = { { 0 } };

	spell(build_id_bytes(id), text.hex);
	return text;
}

char *build_id_spell(struct bytes id)
{
	char *hex = must_zalloc(2 * id.size + 1, 1);

	spell(id, hex);
	return hex;
}
