/* The names that simpleperf puts in a recording, for the functions that its samples hit. */
#pragma once

#include "locate/binary_set.h"

/* For a binary whose embedded member is set. */
uint64_t embedded_address(const struct binary *binary, uint64_t offset);
/* slide is taken off each address. */
void embedded_add_symbols(struct binary *binary, uint64_t slide);
