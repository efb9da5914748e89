/* The kernel's perf_mem_data_src: one word that says how a sampled memory access was served. */
#pragma once

#include <stdint.h>

/* Each is the mask of one field. In those that are sets of flags, bit 0 means "not available". */
#define SOURCE_FIELD(first, width) (((UINT64_C(1) << (width)) - 1) << (first))
#define SOURCE_OPERATION SOURCE_FIELD(0, 5)
#define SOURCE_LEVEL_FLAGS SOURCE_FIELD(5, 14)
#define SOURCE_SNOOP SOURCE_FIELD(19, 5)
#define SOURCE_LOCK SOURCE_FIELD(24, 2)
#define SOURCE_TLB SOURCE_FIELD(26, 7)
#define SOURCE_LEVEL_NUMBER SOURCE_FIELD(33, 4)
#define SOURCE_REMOTE SOURCE_FIELD(37, 1)
#define SOURCE_MORE_SNOOP SOURCE_FIELD(38, 2)
#define SOURCE_BLOCKED SOURCE_FIELD(40, 3)
#define SOURCE_HOPS SOURCE_FIELD(43, 3)

enum source_operation {
	ACCESS_LOAD = 2,
	ACCESS_STORE = 4,
	ACCESS_PREFETCH = 8,
	ACCESS_EXECUTE = 16,
};

enum source_snoop {
	SNOOP_HIT = 4,
	SNOOP_MISS = 8,
	SNOOP_HIT_MODIFIED = 16,
};

/* The flags of the level and of the TLB both start with these. */
enum source_outcome {
	OUTCOME_UNAVAILABLE = 1,
	OUTCOME_HIT = 2,
	OUTCOME_MISS = 4,
};

enum source_tlb {
	TLB_L1 = 8,
	TLB_L2 = 16,
};

enum source_level {
	LEVEL_L1 = 1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_L4,
	LEVEL_L2_MISS_BUFFER,
	LEVEL_MEMORY_SIDE_CACHE,
	LEVEL_L0,
	LEVEL_UNCACHED,
	LEVEL_CXL,
	LEVEL_IO,
	LEVEL_ANY_CACHE,
	LEVEL_FILL_BUFFER,
	LEVEL_RAM,
	LEVEL_PERSISTENT,
	LEVEL_UNAVAILABLE,
};

static inline unsigned source_field(uint64_t source, uint64_t mask)
{
	return (unsigned)((source & mask) >> __builtin_ctzll(mask));
}
