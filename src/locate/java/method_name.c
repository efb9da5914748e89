#include "locate/java/method_name.h"

#include "base/strings.h"

/* ART's compiler says so of code that several methods share, under the name of one of them. */
#define SHARED_MARK " [DEDUPED]"

/*
 * A dex file gives "a.B.run", and a compiler may give "void a.B.run(int)". Only the short form is
 * there for both.
 */
static char *without_types(const char *stored)
{
	const char *end = strchr(stored, '(') ?: strstr(stored, SHARED_MARK);
	const char *blank = end && *end == '(' ? memchr(stored, ' ', (size_t)(end - stored)) : NULL;
	const char *start = blank ? blank + 1 : stored;

	return end && end > start ? must_strndup(start, (size_t)(end - start))
				  : must_strdup(stored);
}

char *method_name_spell(const char *stored, enum demangling style, struct proguard *proguard)
{
	AUTO_FREE char *bare = without_types(stored);
	AUTO_FREE char *original = proguard ? proguard_original_name(proguard, bare) : NULL;

	if (!original && style != DEMANGLE_SHORT)
		return NULL;
	return must_format("%s%s", original ?: bare,
			   string_ends_with(stored, SHARED_MARK) && !strstr(bare, SHARED_MARK)
				   ? SHARED_MARK
				   : "");
}

bool method_names_match(const char *a, const char *b)
{
	AUTO_FREE char *bare_a = without_types(a);
	AUTO_FREE char *bare_b = without_types(b);

	return string_equals(bare_a, bare_b);
}
