/* Finds where intact records start again after damage. */
#pragma once

#include "perfdata/metadata.h"

/* A candidate is judged with the records that follow it, which lie within this many bytes. */
#define RESYNC_LOOKAHEAD ((size_t)256 << 10)

/* Whether bytes start with a whole record that is right in every way that can be checked. */
bool resync_is_sound(const struct metadata *metadata, struct bytes bytes);
/* The first offset below limit at which a few sound records follow one another; limit if none. */
size_t resync_search(const struct metadata *metadata, struct bytes bytes, size_t limit);
