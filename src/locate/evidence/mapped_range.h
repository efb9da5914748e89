/* The part of a file that was mapped as code, as evidence of which file it was. */
#pragma once

#include "image/elf/file.h"
#include "locate/identity.h"

#define LARGEST_PAGE ((uint64_t)64 << 10)

/* Whether a loader would have mapped just that of this file. True for an empty range. */
bool mapped_range_fits(const struct mapped_range *range, const struct elf_file *elf);
