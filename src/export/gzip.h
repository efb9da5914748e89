/*
 * Compresses on all threads into one gzip member: browsers refuse a file of several. The bytes do
 * not depend on the thread count, as chunks have one size.
 */
#pragma once

#include "base/cursor.h"
#include "base/output.h"

#define GZIP_CHUNK_SIZE ((size_t)256 << 10)

struct gzip;

/* The caller owns the result, which borrows out. */
struct gzip *gzip_begin(struct output *out, unsigned threads);
/*
 * Takes size bytes off the front of the text, and compresses them while the caller goes on. In
 * every call but the last, the size is a multiple of GZIP_CHUNK_SIZE. It is never 0.
 */
void gzip_take(struct gzip *gzip, struct buffer *text, size_t size);
void gzip_end(struct gzip *gzip);
void gzip_free(struct gzip *gzip); /* Accepts NULL. */
