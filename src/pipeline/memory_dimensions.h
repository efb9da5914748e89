/* The dimensions of a sampled memory access. A field that was not recorded is 0. */
#pragma once

#include "pipeline/dimension.h"

extern const struct dimension dimension_weight, dimension_instruction_latency,
	dimension_retire_latency;
extern const struct dimension dimension_data_source; /* See perfdata/data_source.h. */
extern const struct dimension dimension_data_address, dimension_physical_address;
extern const struct dimension dimension_data_page_size, dimension_code_page_size;
extern const struct dimension dimension_transaction;

/* These two are texts, which are absent where the data address has no such name. */
extern const struct dimension dimension_data_binary, dimension_data_symbol;
#define OFFSET_IN_FUNCTION UINT64_MAX /* The symbol is code, where perf shows no offset. */
extern const struct dimension dimension_data_symbol_offset;

/* Where the cache line starts: in its file, or in memory if it is in none. */
extern const struct dimension dimension_data_line;
/* Equal for the addresses in one file or stretch of memory. Its lowest bits are these flags. */
extern const struct dimension dimension_data_owner;

enum data_owner_flag {
	OWNER_IS_MAPPED = 1,
	OWNER_IS_SHARED = 2,	     /* Processes that have it see the same memory. */
	OWNER_IS_SHARED_MAPPING = 4, /* That is because they asked for it, with MAP_SHARED. */
	OWNER_FLAG_BITS = 3,
};
