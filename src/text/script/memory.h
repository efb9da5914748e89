/* The fields of `script` that describe a memory access. */
#pragma once

#include "pipeline/batch.h"

bool script_is_page_fault(const struct event_attr *attr);
/* The data address. That of a page fault is named, by those of fields that concern a frame. */
void script_print_address(const struct entry *entry, uint64_t fields, struct buffer *text);
void script_print_data_source(uint64_t source, struct buffer *text);
void script_print_page_size(uint64_t size, struct buffer *text);
