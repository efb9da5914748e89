/* The name that a function keeps when it is rebuilt, run again, or built for another machine. */
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

/*
 * Adds the function's name without what differs between builds: a compiler's suffixes, a symbol's
 * version, Rust's hashes, a JIT's tier. Code without a name is "[libfoo.so]", with no version.
 */
void match_name_add(struct buffer *out, const struct function *function);

/* Whether it is the kernel's, or a language's own library, rather than the program's. */
bool function_is_runtime(const struct function *function);
/* Whether it is a source file of a language's own library. */
bool source_is_runtime(const char *file);
