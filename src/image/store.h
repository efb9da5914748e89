/*
 * What has been read from files, kept for every recording that needs the same. A run or a library
 * handle has one store, and gives it to each session in the lookup options. Any thread may use it.
 *
 * What no session holds any more stays for the next one. The store lets the least recently used go
 * once it has outgrown, by a fixed allowance, the most that sessions have held at one time.
 */
#pragma once

#include <stddef.h>

#define IMAGE_STORE_ALLOWANCE ((size_t)256 << 20)

struct image_store;

/* The caller owns the result. allowance is in bytes, which are estimated. */
struct image_store *image_store_new(size_t allowance);
/* After every session that was given it. Accepts NULL. */
void image_store_free(struct image_store *store);

struct image_store_counts {
	size_t made; /* Files and tables read, ever. */
	size_t kept; /* Those that are in memory now. */
};

struct image_store_counts image_store_counts(struct image_store *store);

/* The rest is for those who put things in the store. */

/* How one kind of value is made. Its address tells kinds apart, so it is static. */
struct recipe {
	/* NULL on failure, and then the next to ask tries again. It sets *size, roughly. */
	void *(*make)(void *context, size_t *size);
	/* Values leave in any order, so this may not touch what the value has borrowed. */
	void (*free)(void *value);
};

struct stored {
	void *value;
	size_t number; /* Never used again, so that other keys can refer to this value by it. */
};

/* Keeps values in the store until it is released. Set store, and zero the rest. */
struct holder {
	struct image_store *store;
	struct hold *holds;
};

/* The value of this kind and key, which is made if need be; NULL if that failed. */
const struct stored *holder_get(struct holder *holder, const struct recipe *recipe, const char *key,
				void *context);
/* The first held or kept value that claimed this second key, which may be the claimant. */
const struct stored *holder_claim(struct holder *holder, const struct stored *claimant,
				  const char *key);
/* Has the store drop a value as soon as nobody holds it. */
void holder_retire(struct holder *holder, const struct stored *stored);
void holder_release(struct holder *holder);
