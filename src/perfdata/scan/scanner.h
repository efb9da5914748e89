/*
 * The first pass over the records, in file order. It checks their frames, acts on the recorder's
 * own, unpacks compressed ones and hands the kernel's to the order queue.
 */
#pragma once

#include "perfdata/damage.h"
#include "perfdata/scan/input.h"
#include "perfdata/scan/order.h"
#include "perfdata/scan/turns.h"
#include "perfdata/simpleperf.h"

#define MAX_RECORD_SIZE ((uint32_t)256 << 20)
#define MAX_PRELUDE_SIZE ((uint64_t)512 << 20)

/* A copy of one of the recorder's own records. */
struct tool_record {
	struct bytes bytes;
	uint64_t offset;
};

/* Zeroed, with an open input, means at the start. */
struct scanner {
	struct metadata metadata;
	struct input input;
	struct chunk_pool pool;
	struct order_queue queue;
	struct record_counts counts;
	struct damage damage;
	struct notes *notes;

	size_t stream_index;
	struct turns turns;
	uint64_t newest_time;	/* Of the current stream. */
	struct stream unpacked; /* What the current stream's compressed records hold. */
	bool is_unpacking;
	bool is_lost, is_lost_unpacked; /* Looking for a record after damage. */
	bool in_prelude;
	struct simpleperf_reader simpleperf;
	struct bytes
		last_record; /* The kernel record just before the position, if still at hand. */
	uint64_t scanned_bytes;
	/* The first few of the prelude, which is read before anyone can ask; later ones on request.
	 */
	VECTOR(struct tool_record) tool_records;
	bool keeps_tool_records;
};

enum scan_result {
	SCAN_MORE,
	SCAN_WOULD_WAIT,
	SCAN_END,
};

/* Reads up to the kernel's first record, and finishes the metadata. */
bool scanner_read_prelude(struct scanner *scanner, struct error *err);
/* Reads a little further, at most to the end of a round. */
enum scan_result scanner_advance(struct scanner *scanner, bool may_wait);
/*
 * Unpacks about this much of the next round, if it is compressed. That changes nothing but when the
 * work is done: a round unpacked in one go would leave all other threads idle.
 */
void scanner_unpack_ahead(struct scanner *scanner, size_t size);
void scanner_free(struct scanner *scanner);
