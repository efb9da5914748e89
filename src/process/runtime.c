#include "process/runtime.h"

#include <fnmatch.h>

static enum runtime runtime_of_name(const char *name)
{
	static const struct {
		const char *pattern;
		enum runtime runtime;
	} names[] = {
		{ "libart.so", RUNTIME_ART },	  { "app_process*", RUNTIME_ART },
		{ "libjvm.so", RUNTIME_HOTSPOT }, { "java", RUNTIME_HOTSPOT },
		{ "libnode.so*", RUNTIME_NODE },  { "node", RUNTIME_NODE },
		{ "nodejs", RUNTIME_NODE },	  { "libpython3*", RUNTIME_PYTHON },
		{ "python3*", RUNTIME_PYTHON },	  { "python", RUNTIME_PYTHON },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (fnmatch(names[i].pattern, name, 0) == 0)
			return names[i].runtime;
	}
	return RUNTIME_UNKNOWN;
}

/* Python generates the least code, so a runtime that shares a process with it goes first. */
static enum runtime runtime_of_space(const struct space *space)
{
	enum runtime found = RUNTIME_UNKNOWN;

	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		enum runtime runtime = mapping->is_executable && !mapping->binary->is_generated
					       ? runtime_of_name(mapping->binary->name)
					       : RUNTIME_UNKNOWN;

		found = MAX(found, runtime);
	}
	return found;
}

enum runtime runtime_of_process(const struct space *space, const char *comm)
{
	enum runtime runtime = runtime_of_space(space);

	return runtime || !comm ? runtime : runtime_of_name(comm);
}
