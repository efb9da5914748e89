/*
 * The build-id cache, in perf's layout: a file lives in CACHE/ITS/PATH/ID/, and
 * CACHE/.build-id/XX/REST-OF-ID links to that folder.
 */
#pragma once

#include "base/build_id.h"
#include "base/file.h"
#include "base/vector.h"

/* The files of an entry. */
#define CACHED_ELF "elf"
#define CACHED_DEBUG "debug"
#define CACHED_VDSO "vdso"
#define CACHED_KALLSYMS "kallsyms"

/* The path of one of them, for the caller to free. NULL if it is absent, or cache is NULL. */
char *cache_find(const char *cache, const struct build_id *id, const char *member);

/* Whether it has any file of this build. */
bool cache_has(const char *cache, const struct build_id *id);

/* Copies a file, with its permissions, into the entry of this id and original path. */
bool cache_add(const char *cache, const struct build_id *id, const char *path, const char *member,
	       const struct mapped_file *source, struct error *err);
/* False if there is no such entry. */
bool cache_remove(const char *cache, const char *id);

struct cache_entry {
	struct build_id_text id;
	char *path;
};

struct cache_listing {
	VECTOR(struct cache_entry) entries; /* By id. */
};

void cache_list(const char *cache, struct cache_listing *out);
void cache_listing_free(struct cache_listing *listing);
