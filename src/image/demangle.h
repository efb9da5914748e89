#pragma once

enum demangling {
	DEMANGLE_SHORT, /* No parameter list. */
	DEMANGLE_FULL,
	DEMANGLE_NEVER,
};

/* A C++, Rust or D name as people write it, for the caller to free. NULL for any other name. */
char *demangle(const char *name, enum demangling style);
