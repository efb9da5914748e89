#pragma once

#include "base/cursor.h"

/* A recording holds at most this much of an id. */
#define BUILD_ID_MAX_SIZE 20

/* Unused bytes are zero. Size 0 means that there is none. */
struct build_id {
	uint8_t size;
	uint8_t bytes[BUILD_ID_MAX_SIZE];
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX_SIZE + 1];
};

static inline struct bytes build_id_bytes(const struct build_id *id)
{
	return (struct bytes){ id->bytes, id->size };
}

struct build_id build_id_from(struct bytes bytes);
/* Old recordings pad a short id with zeros, so the sizes need not be equal. */
bool build_id_equals(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id_format(const struct build_id *id);

/* An id of any length in hexadecimal, for the caller to free. */
char *build_id_spell(struct bytes id);
