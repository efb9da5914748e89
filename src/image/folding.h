/*
 * A linker's identical code folding (--icf) leaves several functions at one address. So does an
 * alias, which is only another name. The symbol table does not say which it is, but the names hint.
 */
#pragma once

#include "image/symtab.h"

/* Whether the file was linked by one of those that can fold: lld, gold and mold. */
bool folding_is_possible(const struct elf_file *elf);
/* Without what compilers and linkers append, such as ".isra.0" and "@VERSION". */
size_t mangled_stem_length(const char *name);
/* Whether two mangled names are variants of one: a clone, a version, or another constructor. */
bool names_are_of_one_function(const char *a, const char *b);
/* For two symbols at one address. */
bool symbols_seem_folded(const struct symbol *a, const struct symbol *b);
