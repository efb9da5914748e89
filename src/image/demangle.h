/* Turns the names that compilers give to functions back into those that people write. */
#pragma once

#include <stdbool.h>

enum demangling {
	DEMANGLE_SHORT, /* No parameter list, except in Java, where overloads are everywhere. */
	DEMANGLE_FULL,
	DEMANGLE_NEVER,
};

/* A quick test that most plain names fail, and no mangled one. */
bool may_be_mangled(const char *name);
/* A C++, Rust, D, Java or OCaml name, for the caller to free. NULL for any other name. */
char *demangle(const char *name, enum demangling style);
