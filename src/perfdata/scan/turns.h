/*
 * The compressed files of a --threads recording, read by turns. Such files have no rounds, so read
 * one after another, all but the last would have to wait unpacked. But if each holds one CPU's
 * buffer, it is in order by itself, and no record can come that is older than all their last.
 */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/scan/stream.h"

/* Where the reading of a file stands while it is another's turn. */
struct file_turn {
	struct stream unpacked;
	bool is_lost_unpacked, has_ended;
	uint64_t newest_time;
};

/* Zeroed means that the files are read one after another. */
struct turns {
	VECTOR(struct file_turn) by_stream;
};

/* Does nothing unless the recording is such a one. Its first stream is the header's. */
void turns_start(struct turns *turns, const struct recording_info *info, bool swap,
		 size_t stream_count);
/* The stream that is furthest behind, or their count at the end. No later record precedes *safe. */
size_t turns_next(const struct turns *turns, uint64_t *safe_time);
void turns_free(struct turns *turns, struct chunk_pool *pool);
