#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size)
{
	return size ? XXH3_64bits(data, size) : 0;
}

uint64_t hash_string(const char *text)
{
	return hash_bytes(text, strlen(text));
}
