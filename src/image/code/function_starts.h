/*
 * Where functions start and end, by the unwind tables and the code alone. An unwind table's entry
 * starts a function. Between those, a function is the code that its start leads to.
 */
#pragma once

#include "image/code/cfi.h"
#include "image/code/code.h"

/* For one thread. It remembers where jumps lead, so it is best asked in the order of addresses. */
struct function_finder;

/* The caller owns the result, which borrows elf. */
struct function_finder *function_finder_new(const struct elf_file *elf);
void function_finder_free(struct function_finder *finder);

/*
 * Where the next function starts, after the one at start; limit if nothing shows an earlier one.
 * Padding counts for the function before it.
 */
uint64_t function_finder_next(struct function_finder *finder, uint64_t start, uint64_t limit,
			      bool is_thumb);
