#include "image/demangle.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

#undef ARRAY_SIZE /* libiberty has its own. */
#include "base/alloc.h"

#define LONGEST_NAME 8192
#define MOST_TEMPLATES_TIMES_REFERENCES 32768

/*
 * To spare the stack, libiberty refuses C++ names over 1024 bytes, as heavy templates have. It
 * needs room by the length, and by the count of templates times that of references.
 */
static bool fits_stack(const char *name)
{
	size_t templates = 0, references = 0, length = strlen(name);

	for (size_t i = 0; i < MIN(length, LONGEST_NAME); i++) {
		templates += name[i] == 'I';
		references += name[i] == 'R' || name[i] == 'O';
	}
	return length <= LONGEST_NAME && templates * references <= MOST_TEMPLATES_TIMES_REFERENCES;
}

char *demangle(const char *name, enum demangling style)
{
	int options = style == DEMANGLE_FULL ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	AUTO_FREE char *bare = NULL;
	AUTO_FREE char *plain = NULL;
	const char *version;

	if (style == DEMANGLE_NEVER || name[0] != '_' || !name[1] || !strchr("ZRD", name[1]))
		return NULL;
	options |= name[1] == 'D' ? DMGL_DLANG : DMGL_AUTO;
	if (name[1] == 'Z' && fits_stack(name))
		options |= DMGL_NO_RECURSE_LIMIT;
	version = strchr(name, '@');
	if (!version)
		return cplus_demangle(name, options);
	bare = must_strndup(name, (size_t)(version - name));
	plain = cplus_demangle(bare, options);
	return plain ? must_format("%s%s", plain, version) : NULL;
}
