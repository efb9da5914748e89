/*
 * Any number of entries may point into one long table, which would make the work on a damaged
 * file quadratic. So reading such tables is counted, in bytes, against a multiple of their size.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct budget {
	size_t limit;
	atomic_size_t spent;
};

static inline size_t budget_left(struct budget *budget)
{
	size_t spent = atomic_load_explicit(&budget->spent, memory_order_relaxed);

	return spent < budget->limit ? budget->limit - spent : 0;
}

static inline void budget_spend(struct budget *budget, size_t bytes)
{
	atomic_fetch_add_explicit(&budget->spent, bytes, memory_order_relaxed);
}
