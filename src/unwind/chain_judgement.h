/* The recorder does not say why a chain ends, or what it passed over. The chain's frames tell. */
#pragma once

#include "unwind/unwinder.h"

/*
 * Sets the judgement of a job whose stack is as recorded, and is the steps of its out from first
 * on. This reads the binaries' symbols, tables and code.
 */
void chain_judge(struct unwind_job *job, size_t first);
