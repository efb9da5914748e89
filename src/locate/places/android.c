#include "locate/places/android.h"

#include "base/file.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "locate/java/method_name.h"

/* The dynamic linker has its own copy of the C library, and this before every name. */
#define LINKER_PREFIX "__dl_"

/* The path that a binary_cache folder's build_id_list gives for an id, to be freed; or NULL. */
static char *cache_find(const char *folder, const struct build_id *id, struct notes *notes)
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

bool android_is_bytecode(const struct binary_identity *identity)
{
	return identity->java_code == EXECUTION_INTERPRETED ||
	       string_ends_with(identity->path, ".jar") ||
	       string_ends_with(identity->path, ".vdex") ||
	       (strstr(identity->path, "!/") && string_ends_with(identity->path, ".dex"));
}

static bool is_linker(const char *name)
{
	return string_equals(name, "linker") || string_equals(name, "linker64") ||
	       string_starts_with(name, "linker_asan") || string_starts_with(name, "linker_hwasan");
}

bool android_has_own_spelling(const struct sought *sought)
{
	return sought->identity->java_code != EXECUTION_NATIVE || is_linker(sought->name);
}

char *android_spell(const void *sought, const char *stored, enum demangling style)
{
	const struct sought *binary = sought;
	AUTO_FREE char *plain = NULL;

	if (binary->identity->java_code != EXECUTION_NATIVE)
		return method_name_spell(stored, style, binary->locator->options->proguard);
	if (style == DEMANGLE_NEVER || !string_starts_with(stored, LINKER_PREFIX))
		return demangle(stored, style);
	stored += strlen(LINKER_PREFIX);
	plain = demangle(stored, style);
	return must_format("[linker]%s", plain ?: stored);
}

void locate_in_binary_caches(const struct sought *sought, struct located *found)
{
	vector_for_each(root, &sought->locator->roots) {
		AUTO_FREE char *path = found->image ? NULL
						    : cache_find(*root, &sought->identity->build_id,
								 sought->locator->notes);

		if (path)
			locate_at(sought, path, found);
	}
}
