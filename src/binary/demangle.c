#include "binary/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

#undef ARRAY_SIZE /* libiberty has its own. */
#include "base/alloc.h"

char *demangle(const char *name, enum demangling style)
{
	int options = style == DEMANGLE_FULL ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	AUTO_FREE char *bare = NULL;
	AUTO_FREE char *plain = NULL;
	const char *version;

	if (style == DEMANGLE_NEVER || name[0] != '_' || !name[1] || !strchr("ZRD", name[1]))
		return NULL;
	options |= name[1] == 'D' ? DMGL_DLANG : DMGL_AUTO;
	version = strchr(name, '@');
	if (!version)
		return cplus_demangle(name, options);
	bare = must_strndup(name, (size_t)(version - name));
	plain = cplus_demangle(bare, options);
	return plain ? must_format("%s%s", plain, version) : NULL;
}
