/* jit-PID.dump, in which a runtime logs each piece of generated code with its time and lines. */
#pragma once

#include "base/error.h"
#include "image/source_frame.h"
#include "image/symtab.h"
#include "locate/jit/jitdump_contents.h"

/* The result borrows file. name is for the error. */
bool jitdump_parse(const char *name, struct bytes file, struct jitdump *out, struct error *err);
void jitdump_free(struct jitdump *dump);

void jitdump_add_symbols(const struct jitdump *dump, struct symtab *tab);
/* From an address to the end of its function. */
struct bytes jitdump_code(const struct jitdump *dump, uint64_t address);
void jitdump_source_chain(const struct jitdump *dump, uint64_t address, struct source_chain *out);
