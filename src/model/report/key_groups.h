/* The table of sort keys, which is kept in one file for each group. Only those include this. */
#pragma once

#include "model/report/histogram_settings.h"

struct key_group {
	const struct sort_key *keys;
	size_t count;
};

extern const struct key_group code_keys, sample_keys, branch_keys, sum_keys;
extern const struct key_group memory_keys, memory_sums;

/* The functions of code_keys that also serve for the ends of a branch. */
struct key_value key_read_binary(const struct key_input *input);
struct key_value key_read_symbol(const struct key_input *input);
struct key_value key_read_symbol_offset(const struct key_input *input);
struct key_value key_read_source_line(const struct key_input *input);
