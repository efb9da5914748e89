/* The part of a function's name that other builds and architectures share. */
#pragma once

#include <stddef.h>

/* Its length: without a version such as "@@GLIBC_2.17", or ThinLTO's ".llvm.123". */
size_t name_stem_length(const char *name);
