/*
 * zlib data that is too large to keep inflated. It has addresses for all of its bytes, but only the
 * parts that are asked for take memory. One pass keeps the inflater's state at intervals, so that
 * a later part costs only the way from the last such checkpoint.
 */
#pragma once

#include "base/cursor.h"

struct partial_inflater;

/* NULL if there is no room, or if packed cannot make so many bytes. It borrows packed. */
struct partial_inflater *partial_inflater_new(struct bytes packed, uint64_t size, bool is_mapped);
void partial_inflater_free(struct partial_inflater *inflater); /* Accepts NULL. */
/* What has not been filled in reads as zeros. */
struct bytes partial_inflater_bytes(const struct partial_inflater *inflater);

/* The pass, for one thread: it goes on to start, and fills in from there up to end. False at
 * damage. */
bool partial_inflater_pass(struct partial_inflater *inflater, size_t start, size_t end);
/* Ends the pass. False if the data is damaged. */
bool partial_inflater_finish(struct partial_inflater *inflater);
/* After that, any thread may fill in a part that no other reads or fills meanwhile. */
void partial_inflater_fill(const struct partial_inflater *inflater, size_t start, size_t end);
