/*
 * An argument of a print format that is a number. As in libtraceevent, all arithmetic is unsigned
 * and of 64 bits, and no sign is extended.
 */
#pragma once

#include "text/tracepoint/compiled/compiler.h"

struct formula;

/* Constants are folded. NULL if the compiler fails. */
const struct formula *formula_compile(struct format_compiler *compiler,
				      const struct tep_print_arg *arg);
uint64_t formula_value(const struct formula *formula, struct cursor *payload);
