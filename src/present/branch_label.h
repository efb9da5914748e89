/* How branches and blocks read. */
#pragma once

#include "base/buffer.h"
#include "model/blocks.h"
#include "model/report/branch_history.h"

/* Of the kernel's two numbers for a branch's type. Empty if it is unknown. */
const char *branch_type_name(unsigned type, unsigned extended_type);
/* What follows an entry of a branch history, such as " (COND_FWD predicted:50.0%)"; or nothing. */
void site_branches_add_note(struct buffer *text, const struct site_branches *branches);
/* "[a.c:3 -> a.c:9]". It is raw text from files. */
void block_add_range(struct buffer *text, const struct timed_block *block, bool full_source_path);
