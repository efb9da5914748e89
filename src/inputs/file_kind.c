#include "inputs/file_kind.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/decompress.h"
#include "base/file.h"
#include "pack/sections.h"

static const struct {
	const char *magic;
	enum file_kind kind;
} magics[] = {
	{ "PERFILE2", FILE_RECORDING },
	{ "2ELIFREP", FILE_RECORDING },
	{ "PERFFILE", FILE_RECORDING },
	{ PACK_MAGIC, FILE_PACK },
	{ "\x1f\x8b", FILE_GZIP },
	{ "\3757zXZ", FILE_XZ },
	{ ZSTD_FILE_MAGIC, FILE_ZSTD },
	{ "P*M\x18", FILE_ZSTD }, /* pzstd starts with a frame that is to be skipped. */
};

enum file_kind file_kind_of(struct bytes start)
{
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		size_t size = strlen(magics[i].magic);

		if (start.size >= size && memcmp(start.data, magics[i].magic, size) == 0)
			return magics[i].kind;
	}
	return FILE_OF_OTHER_KIND;
}

enum file_kind file_kind_at(const char *path)
{
	int fd = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	uint8_t start[LONGEST_MAGIC];
	ssize_t size;

	if (fd < 0)
		return FILE_OF_OTHER_KIND;
	size = read(fd, start, sizeof(start));
	close(fd);
	return file_kind_of((struct bytes){ start, size > 0 ? (size_t)size : 0 });
}
