#include "image/demangle.h"

#include <libiberty/demangle.h>

#undef ARRAY_SIZE /* libiberty has its own. */
#include "base/alloc.h"
#include "base/strings.h"
#include "image/demangle_escapes.h"

#define LONGEST_NAME 8192
#define MOST_TEMPLATES_TIMES_REFERENCES 32768

/* libc++abi's. It has no header for C. */
char *llvm_demangle(const char *name, char *out, size_t *size,
		    int *status) __asm__("__cxa_demangle");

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

/*
 * LLVM's demangler always prints a function's types. But what precedes them in the mangled name
 * would name a variable: it is the shortest prefix that can be read, with its template arguments.
 */
static char *demangle_without_types(const char *name)
{
	AUTO_FREE char *prefix = must_strdup(name);
	char *plain = NULL;

	for (char *end = strchr(prefix, 'E'); end && !plain; end = strchr(end + 1, 'E')) {
		char next = end[1];

		end[1] = 0;
		plain = next == 'I' ? NULL : llvm_demangle(prefix, NULL, NULL, NULL);
		end[1] = next;
	}
	return plain;
}

/* libiberty goes first, since perf prints its spelling. It lacks what clang added for C++20. */
static char *demangle_cxx(const char *name, int options)
{
	char *plain =
		cplus_demangle_v3(name, options | (fits_stack(name) ? DMGL_NO_RECURSE_LIMIT : 0));

	if (plain || name[1] != 'Z' || strlen(name) > LONGEST_NAME)
		return plain;
	if (!(options & DMGL_PARAMS))
		plain = demangle_without_types(name);
	return plain ? plain : llvm_demangle(name, NULL, NULL, NULL);
}

static char *demangle_unversioned(const char *name, enum demangling style)
{
	int options = style == DEMANGLE_FULL ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	AUTO_FREE char *rust = NULL;

	if (name[0] != '_')
		return name[0] == 'L' ? demangle_java(name) : demangle_ocaml(name);
	if (name[1] == 'D')
		return dlang_demangle(name, options);
	/* A legacy Rust name is a valid C++ name too. */
	rust = rust_demangle(name, options);
	if (!rust)
		return demangle_cxx(name, options);
	return name[1] == 'Z' && strstr(rust, "$u") ? demangle_rust_escapes(rust)
						    : must_strdup(rust);
}

bool may_be_mangled(const char *name)
{
	if (name[0] == '_')
		return name[1] && strchr("ZRDG", name[1]);
	return name[0] == 'L' ? strchr(name, ';') != NULL : string_starts_with(name, "caml");
}

char *demangle(const char *name, enum demangling style)
{
	AUTO_FREE char *bare = NULL;
	AUTO_FREE char *plain = NULL;
	const char *version;

	if (style == DEMANGLE_NEVER || !may_be_mangled(name))
		return NULL;
	version = strchr(name, '@');
	if (!version)
		return demangle_unversioned(name, style);
	bare = must_strndup(name, (size_t)(version - name));
	plain = demangle_unversioned(bare, style);
	return plain ? must_format("%s%s", plain, version) : NULL;
}
