/* The names that simpleperf puts in a recording, for the functions that its samples hit. */
#pragma once

#include "image/symtab.h"
#include "locate/locator.h"

/* Indexes them by path. The table borrows them. */
void embedded_index(const struct recording_info *recording, struct table *out);
/* The names for a binary, or NULL. It completes the identity with what they show. */
const struct embedded_file *embedded_find(const struct table *index,
					  struct binary_identity *identity);
/* The perf-PID.map that was stored for a process, or NULL. */
const struct embedded_file *embedded_symbol_map(const struct table *index, int32_t pid);

/* For a binary whose embedded member is set. */
uint64_t embedded_address(const struct sought *sought, uint64_t offset);
/* slide is taken off each address. */
void embedded_add_symbols(const struct embedded_file *file, uint64_t slide, struct symtab *tab);
