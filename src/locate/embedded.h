/* The names that simpleperf puts in a recording, for the functions that its samples hit. */
#pragma once

#include "image/symtab.h"
#include "locate/locator.h"

/* For a binary whose embedded member is set. */
uint64_t embedded_address(const struct sought *sought, uint64_t offset);
/* slide is taken off each address. */
void embedded_add_symbols(const struct embedded_file *file, uint64_t slide, struct symtab *tab);
