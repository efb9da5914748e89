/* perf-PID.map, in which a runtime lists its generated code as lines of "START SIZE NAME". */
#pragma once

#include "base/text_file.h"
#include "image/symtab.h"

/*
 * Adds the functions to an empty table; their names stay in text. The file has no times, so of
 * two at one address the later counts. Returns how many names were lost that way.
 */
size_t jit_map_parse(struct text_file *text, struct symtab *tab);
