/* Which kallsyms names a part of the kernel. A list is used only for what it can describe. */
#pragma once

#include "locate/kernel/kernel.h"

struct kernel_listing {
	const struct symtab *symbols; /* Not sealed. NULL if no list describes the part. */
	const struct kallsyms *kallsyms;
	size_t number; /* Of the list in the store. */
	uint64_t slide;
	/* The module is at the right address, but another build of it may have been there then. */
	bool may_be_stale;
};

struct kernel_listing kernel_listing_of(struct kernel *kernel, const struct sought *sought);
