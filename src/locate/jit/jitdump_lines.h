/* The line tables of a jitdump, with the quirks of V8's and LLVM's. */
#pragma once

#include "image/source_frame.h"
#include "locate/jit/jitdump_contents.h"

/* Sets the function's script if it needs one. */
void jit_lines_find_script(struct jitdump *dump, struct jit_function *function);
/* Whether the addresses in the tables of all its functions lie a fixed way past the code. */
bool jit_lines_are_shifted(const struct jitdump *dump);
/* False if no line is known for this offset in the function. */
bool jit_lines_find(const struct jitdump *dump, const struct jit_function *function,
		    uint64_t offset, struct source_frame *out);
