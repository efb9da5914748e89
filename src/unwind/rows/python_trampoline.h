/*
 * With -X perf, CPython calls each Python function through a copy of one small routine. A perf map
 * holds no code, but the routine is known by the copy's name and size.
 */
#pragma once

#include "arch/arch.h"
#include "image/symtab.h"

/* The code of a generated function; empty unless it is such a copy. */
struct bytes python_trampoline_code(const struct arch *arch, const struct symbol *function);
