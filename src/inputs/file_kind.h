/* What a file is, by its first bytes. */
#pragma once

#include "base/cursor.h"

#define LONGEST_MAGIC 8

enum file_kind {
	FILE_OF_OTHER_KIND,
	FILE_RECORDING,
	FILE_PACK,
	FILE_GZIP,
	FILE_XZ,
	FILE_ZSTD, /* An archive is one of these. */
};

enum file_kind file_kind_of(struct bytes start);
/* FILE_OF_OTHER_KIND for all that is no readable, regular file. A pipe is not read from. */
enum file_kind file_kind_at(const char *path);

static inline bool file_kind_is_compressed(enum file_kind kind)
{
	return kind == FILE_GZIP || kind == FILE_XZ || kind == FILE_ZSTD;
}
