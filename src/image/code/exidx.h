/* ARM's exception tables, .ARM.exidx and .ARM.extab. They describe a function's body only. */
#pragma once

#include "arch/unwind_row.h"
#include "image/elf/file.h"

/* Of the first entry that starts past the address, or UINT64_MAX. Neighbours may share one. */
uint64_t exidx_next_start(const struct elf_file *elf, uint64_t address);
/* False if no entry covers the address, or the entry says that it cannot be unwound. */
bool exidx_row(const struct elf_file *elf, uint64_t address, struct unwind_row *row);
