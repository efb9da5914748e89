/* Groups blocks of code into functions, by the calls and jumps between them. */
#pragma once

#include "image/code/blocks.h"

struct function_extent {
	uint64_t start, end;
	bool is_thumb;
};

struct function_extents {
	VECTOR(struct function_extent) all; /* By address. */
};

/* It sorts the calls. */
void partition_into_functions(struct code_blocks *blocks, struct function_extents *out);
