/* The fields of `script` that follow a sample's frames. */
#pragma once

#include "pipeline/batch.h"

/* arch names the registers, and may be NULL. */
void script_print_registers(const struct register_block *block, const struct arch *arch, bool swap,
			    struct buffer *text);
/* The same without the ABI. */
void script_print_register_values(const struct register_block *block, const struct arch *arch,
				  bool swap, struct buffer *text);
void script_print_branches(const struct batch *batch, const struct entry *entry, uint64_t fields,
			   struct buffer *text);

/* arch may be NULL. */
const char *sampled_register_name(const struct arch *arch, size_t bit);
