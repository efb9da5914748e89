/* perf's words for a memory access. source is a word of perfdata/data_source.h. */
#pragma once

#include "base/buffer.h"

void access_add_operation(struct buffer *text, uint64_t source);
void access_add_level(struct buffer *text, uint64_t source);
void access_add_snoop(struct buffer *text, uint64_t source);
void access_add_tlb(struct buffer *text, uint64_t source);
void access_add_lock(struct buffer *text, uint64_t source);
/* Each of its words has a blank before it. */
void access_add_blocking(struct buffer *text, uint64_t source);

/* As in 4K. */
void memory_add_size(struct buffer *text, uint64_t size);
void memory_add_page_size(struct buffer *text, uint64_t size);
/* Why a hardware transaction was aborted. */
void memory_add_transaction(struct buffer *text, uint64_t flags);
