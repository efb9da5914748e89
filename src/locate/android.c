#include "locate/android.h"

#include "base/file.h"
#include "base/strings.h"
#include "base/text_file.h"

char *android_cache_find(const char *folder, const struct build_id *id, struct notes *notes)
{
	AUTO_FREE char *list = must_format("%s/build_id_list", folder);
	struct build_id padded = *id;
	AUTO_FREE char *key = NULL;
	struct text_file text;
	struct error err;
	char *found = NULL;

	if (!id->size || !file_is_regular(list))
		return NULL;
	if (!text_file_read(list, &text, &err)) {
		notes_keep_exhaustion(notes, &err);
		return NULL;
	}
	padded.size = BUILD_ID_MAX_SIZE;
	key = must_format("0x%s=", build_id_format(&padded).hex);
	for (const char *line; !found && (line = text_file_line(&text));) {
		if (string_starts_with(line, key))
			found = must_format("%s/%s", folder, line + strlen(key));
	}
	text_file_free(&text);
	return found;
}
