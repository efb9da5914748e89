/* A pack as a file: a header, then compressed sections with checksums. See docs/packs.md. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

#define PACK_MAGIC "REPERFPK"
#define PACK_VERSION 1
/* Of one section, before it is compressed. */
#define MAX_PACK_SECTION_SIZE ((size_t)1 << 30)

/* A reader steps over kinds that it does not know, and takes a missing section for an empty one. */
enum pack_section_kind {
	PACK_END = 1,
	PACK_MEMBER, /* Starts a recording, and holds its name. The sections up to the next are its.
		      */
	PACK_HEADER,
	PACK_BINARIES,
	PACK_FRAMES,
	PACK_STACKS,
	PACK_RECORDS, /* There may be many. */
};

struct pack_section {
	uint32_t kind, size;
	uint64_t checksum;
	struct bytes checked; /* The kind, the sizes and the compressed contents. */
};

void pack_add_start(struct buffer *file);
/* Columns are compressed apart, since their bytes are unlike. False if they are too large. */
bool pack_add_section(struct buffer *file, enum pack_section_kind kind,
		      const struct buffer *columns, size_t count);

bool pack_has_magic(struct bytes file);
/* Checks the header, and gives the sections that follow it. */
bool pack_check_start(struct bytes file, const char *path, struct bytes *sections,
		      struct error *err);
/* False if what is left is no whole section. */
bool pack_next_section(struct cursor *sections, struct pack_section *out);
bool pack_section_is_intact(const struct pack_section *section);
/* On success the caller frees contents->data. take_row() gives each column of it in turn. */
bool pack_section_read(const struct pack_section *section, const char *path, struct bytes *contents,
		       struct error *err);
/* These two set the error and give false. */
bool pack_lacks_memory(const char *path, struct error *err);
bool pack_is_damaged(const char *path, const char *fault, struct error *err);
