/* Rows from Go's own table, which is the source of its .debug_frame and is never stripped. */
#pragma once

#include "arch/arch.h"
#include "binary/go_table.h"

/* False if the table does not cover the address. */
bool go_row(const struct go_table *table, const struct arch *arch, uint64_t address, bool is_caller,
	    struct unwind_row *row);

/* These call on the thread's own stack, but their tables describe the goroutine's. */
bool go_switches_stacks(const char *function);
