/* The questions of binary.h for a place that was read or written, and not run. */
#pragma once

#include "locate/binary.h"

/* As binary_address(), which knows only what the file has bytes for. */
bool binary_data_address(struct binary *binary, uint64_t offset, uint64_t *address);
/* As binary_find_variable(), but it also asks the kernel's kallsyms. address is from the above. */
const struct symbol *binary_find_data(struct binary *binary, uint64_t address);
