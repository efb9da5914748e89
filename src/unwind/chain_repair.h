/*
 * Where calls leave the return address in a register, the kernel's walk of the user stack cannot
 * know whether the leaf has saved it yet. The leaf's unwind row can.
 */
#pragma once

#include "unwind/unwinder.h"

struct user_chain {
	size_t leaf;	    /* Its index among the unwinder's steps; the user frames end them. */
	bool third_is_zero; /* That entry has no step. */
};

void chain_repair(struct unwinder *unwinder, const struct record *record,
		  const struct sample *sample, struct user_chain chain);
