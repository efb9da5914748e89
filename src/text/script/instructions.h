/* The sampled instruction: script's fields insnlen, insn and disasm. Any thread may print. */
#pragma once

#include "base/buffer.h"
#include "toolchain/objdump.h"
#include "unwind/frame.h"

struct instruction_printer;

/* The caller owns the result, which borrows notes. */
struct instruction_printer *instruction_printer_new(struct notes *notes);
void instruction_printer_free(struct instruction_printer *printer); /* Accepts NULL. */

/* Empty if the code is missing. */
struct bytes instruction_bytes(const struct frame *leaf);
/* If the code is missing, the bytes are empty and *decoded is not set. */
struct code_piece instruction_find(const struct frame *leaf, struct instruction *decoded);
/* Of a frame that has code: objdump's words, which the printer keeps. Empty if it has none. */
const char *instruction_text(struct instruction_printer *printer, const struct frame *leaf);
/* Without the code, the length is 0 and the rest is left out. */
void instruction_print(struct instruction_printer *printer, const struct frame *leaf,
		       uint64_t fields, struct buffer *text);
