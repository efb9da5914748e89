/*
 * Where calls leave the return address in a register, the kernel's walk of the user stack cannot
 * know whether the leaf has saved it yet. The leaf's unwind row can.
 */
#pragma once

#include "unwind/unwinder.h"

/* Mends the user frames from index first of the unwinder's steps, whose first is the leaf. */
void chain_repair(struct unwinder *unwinder, const struct record *record,
		  const struct sample *sample, size_t first);
