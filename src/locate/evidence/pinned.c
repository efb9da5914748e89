#include "locate/evidence/pinned.h"

#include <inttypes.h>

#include "base/text_file.h"

char *pin_place(const struct binary_identity *identity)
{
	const struct mapped_inode *file = &identity->file;

	return must_format(".pins/%" PRIx64 "-%" PRIu64 "-%" PRIx32 "-%" PRIx64, file->device,
			   file->inode, file->generation, hash_string(identity->path));
}

char *pinned_file_place(const struct binary_identity *identity, uint64_t number)
{
	AUTO_FREE char *path = identity_file_path(identity);

	return must_format(".pinned/%" PRIu64 "/%s", number, path_base_name(path));
}

static bool read_pin(const struct sought *sought, const char *root, char **path)
{
	const struct binary_identity *identity = sought->identity;
	AUTO_FREE char *place = pin_place(identity);
	AUTO_FREE char *pin = must_format("%s/%s", root, place);
	struct text_file text;
	struct error err;
	const char *line;
	uint64_t number;

	if (!file_is_regular(pin))
		return false;
	if (!text_file_read(pin, &text, &err))
		return notes_keep_exhaustion(sought->locator->notes, &err);
	line = text_file_line(&text);
	if (line && string_to_number(line, &number)) {
		AUTO_FREE char *file = pinned_file_place(identity, number);

		*path = must_format("%s/%s", root, file);
	}
	text_file_free(&text);
	return true;
}

bool pin_find(const struct sought *sought, char **path)
{
	*path = NULL;
	vector_for_each(root, &sought->locator->roots) {
		if (sought->identity->file.inode && read_pin(sought, *root, path))
			return true;
	}
	return false;
}
