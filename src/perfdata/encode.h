/*
 * Writes the parts of a recording like a given one, in its byte order, but whose stacks are call
 * chains: its samples have no registers, stack copies or counters.
 */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"
#include "perfdata/sample.h"

#define FILE_HEADER_SIZE 104

/* chain has its markers, and is cut if a record cannot hold it. */
void encode_sample(struct buffer *out, const struct record *record, const struct sample *sample,
		   const uint64_t *chain, size_t chain_size);
/* Says that no later record is older than those before the last such mark. */
void encode_round(struct buffer *out, const struct recording_info *info);

/* All that precedes the records in a pipe. */
void encode_pipe_start(struct buffer *out, const struct recording_info *info);
/* The same in a file. Its size does not depend on data_size, so it can be written again. */
void encode_file_start(struct buffer *out, const struct recording_info *info, uint64_t data_size);
/* What follows the records of a file, which end at this offset. */
void encode_file_end(struct buffer *out, const struct recording_info *info, uint64_t offset);
