/* The kernel's extensions of %p that print what is pointed to: network addresses and UUIDs. */
#pragma once

#include "text/tracepoint/compiled/compiler.h"

struct pointee;

/* *letters follows the p, and is moved past the extension. NULL if the compiler fails. */
const struct pointee *pointee_compile(struct format_compiler *compiler, const char **letters,
				      const struct tep_print_arg *arg);
void pointee_print(const struct pointee *pointee, struct payload_printing *printing);
