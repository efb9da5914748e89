/* Rows from Go's own table, which is the source of its .debug_frame and is never stripped. */
#pragma once

#include "arch/arch.h"
#include "image/go_table.h"

/* False if the table does not cover pc. */
bool go_row(const struct go_table *table, const struct arch *arch, uint64_t pc, bool is_caller,
	    struct unwind_row *row);

/* For Go before 1.18: these call on the thread's stack, but their CFI describes the goroutine's. */
bool go_switches_stacks(const char *function);
