#include "perfdata/scan/scanner.h"

#include "perfdata/features.h"
#include "perfdata/scan/resync.h"
#include "perfdata/tracing_data.h"

#define AUXTRACE_RECORD_SIZE 48
#define MOST_KEPT_OF_PRELUDE 64
#define SCAN_PREFETCH_DISTANCE 4096

static struct stream *outer_stream(struct scanner *scanner)
{
	return &scanner->input.streams.items[scanner->stream_index];
}

static struct stream *current_stream(struct scanner *scanner)
{
	return scanner->is_unpacking ? &scanner->unpacked : outer_stream(scanner);
}

static bool *lost_flag(struct scanner *scanner)
{
	return scanner->is_unpacking ? &scanner->is_lost_unpacked : &scanner->is_lost;
}

static struct bytes at_hand(const struct stream *stream)
{
	return (struct bytes){ stream->pos, stream_at_hand(stream) };
}

static enum fill_result fill(struct scanner *scanner, size_t size, bool may_wait)
{
	struct stream *stream = current_stream(scanner);

	if (stream_at_hand(stream) < size)
		scanner->last_record = (struct bytes){ 0 };
	return stream_fill(stream, &scanner->pool, size, may_wait);
}

/* The hot loop: queues the run of kernel records at hand. False if there is none. */
ALWAYS_INLINE bool scan_run_in_byte_order(struct scanner *scanner, struct stream *stream, bool swap)
{
	const struct metadata *metadata = &scanner->metadata;
	struct run run = { .pos = stream->pos, .end = stream->pos, .chunk = stream->chunk };
	const uint8_t *last = NULL, *end = stream->end;
	uint64_t last_time = 0, count = 0;

	while (end - run.end >= RECORD_HEADER_SIZE) {
		struct raw_record raw = kernel_record_at(run.end, swap);
		struct record_key key;

		if (!raw.type || raw.type > TYPE_LAST_KERNEL || raw.size < RECORD_HEADER_SIZE ||
		    raw.size > (size_t)(end - run.end))
			break;
		raw_record_prefetch(&raw, SCAN_PREFETCH_DISTANCE);
		key = decode_key(metadata, &raw, swap);
		if (!key.event || key.time < last_time)
			break;
		if (!count++)
			run.key = key;
		scanner->counts.by_type[raw.type]++;
		last_time = key.time;
		last = run.end;
		run.end += raw.size;
	}
	if (!count)
		return false;
	order_add(&scanner->queue, run, last_time);
	scanner->newest_time = last_time;
	scanner->counts.total += count;
	scanner->scanned_bytes += (size_t)(run.end - run.pos);
	scanner->last_record = (struct bytes){ last, (size_t)(run.end - last) };
	stream->pos = run.end;
	return true;
}

static bool scan_run(struct scanner *scanner, struct stream *stream)
{
	return scanner->metadata.swap ? scan_run_in_byte_order(scanner, stream, true)
				      : scan_run_in_byte_order(scanner, stream, false);
}

static void note_stream_end(struct scanner *scanner, const struct stream *stream)
{
	if (stream->failure)
		scanner->damage.failure = stream->failure;
	if (stream_at_hand(stream) || stream->to_skip)
		scanner->damage.ends_inside_record = true;
}

/* The header's file is read whole first. It has no rounds either, and is in no order. */
static void pass_turn(struct scanner *scanner, bool has_ended)
{
	struct file_turn *turn = &scanner->turns.by_stream.items[scanner->stream_index];
	uint64_t safe_time;

	if (!scanner->stream_index && !has_ended)
		return;
	*turn = (struct file_turn){ scanner->unpacked, scanner->is_lost_unpacked, has_ended,
				    scanner->newest_time };
	scanner->stream_index = turns_next(&scanner->turns, &safe_time);
	if (scanner->stream_index == scanner->input.streams.count)
		return;
	order_reach(&scanner->queue, safe_time);
	turn = &scanner->turns.by_stream.items[scanner->stream_index];
	scanner->unpacked = turn->unpacked;
	scanner->is_lost_unpacked = turn->is_lost_unpacked;
	scanner->newest_time = turn->newest_time;
	turn->unpacked = (struct stream){ 0 };
}

/* Goes on with what follows the compressed record, or with the next file. */
static enum scan_result leave_stream(struct scanner *scanner)
{
	scanner->last_record = (struct bytes){ 0 };
	if (scanner->is_unpacking) {
		scanner->is_unpacking = false;
		if (scanner->turns.by_stream.count)
			pass_turn(scanner, false);
		return SCAN_MORE;
	}
	note_stream_end(scanner, outer_stream(scanner));
	note_stream_end(scanner, &scanner->unpacked);
	stream_close(outer_stream(scanner), &scanner->pool);
	stream_close(&scanner->unpacked, &scanner->pool);
	scanner->is_lost = scanner->is_lost_unpacked = false;
	if (scanner->turns.by_stream.count)
		pass_turn(scanner, true);
	else
		scanner->stream_index++;
	return SCAN_MORE;
}

static enum scan_result start_resync(struct scanner *scanner)
{
	struct stream *stream = current_stream(scanner);
	struct bytes last = scanner->last_record;

	/* If the fault is in the last record's size, it may have swallowed intact ones. */
	if (last.size && !resync_is_sound(&scanner->metadata, last))
		stream->pos = last.data;
	if (!scanner->damage.places++)
		scanner->damage.first_offset = stream_offset(outer_stream(scanner));
	scanner->last_record = (struct bytes){ 0 };
	scanner->damage.skipped_bytes++;
	stream->pos++;
	*lost_flag(scanner) = true;
	return SCAN_MORE;
}

static enum scan_result resync(struct scanner *scanner, bool may_wait)
{
	struct stream *stream = current_stream(scanner);
	enum fill_result filled = fill(scanner, 2 * RESYNC_LOOKAHEAD, may_wait);
	size_t limit = stream_at_hand(stream) - (filled == FILL_DONE ? RESYNC_LOOKAHEAD : 0),
	       skipped;

	if (filled == FILL_WOULD_WAIT)
		return SCAN_WOULD_WAIT;
	skipped = resync_search(&scanner->metadata, at_hand(stream), limit);
	scanner->damage.skipped_bytes += skipped;
	if (skipped)
		stream_skip(stream, skipped);
	*lost_flag(scanner) = skipped == limit;
	return skipped == limit && filled == FILL_END ? leave_stream(scanner) : SCAN_MORE;
}

/* A record reaches past the end. Either the input is cut off there, or the size is wrong. */
static enum scan_result handle_overlong(struct scanner *scanner)
{
	struct bytes rest = bytes_slice(at_hand(current_stream(scanner)), 1, UINT64_MAX);

	if (scanner->is_unpacking)
		return leave_stream(scanner);
	if (scanner->in_prelude)
		return SCAN_END;
	if (resync_search(&scanner->metadata, rest, rest.size) < rest.size)
		return start_resync(scanner);
	return leave_stream(scanner);
}

static void start_unpacking(struct scanner *scanner, const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, scanner->metadata.swap);
	uint64_t size = raw->type == TYPE_COMPRESSED2 ? cursor_u64(&c) : UINT64_MAX;

	if (scanner->is_unpacking) {
		scanner->damage.bad_records++;
		return;
	}
	stream_feed_zstd(&scanner->unpacked, bytes_slice(cursor_rest(&c), 0, size));
	scanner->is_unpacking = true;
}

static void skip_hardware_trace(struct scanner *scanner, const struct raw_record *raw)
{
	struct cursor c = raw_record_body(raw, scanner->metadata.swap);

	stream_skip(current_stream(scanner), cursor_u64(&c));
}

static void handle_tool_record(struct scanner *scanner, const struct raw_record *raw)
{
	struct metadata *metadata = &scanner->metadata;

	if (raw->type == TYPE_FINISHED_ROUND) {
		/* A directory's files overlap in time, so a round says nothing of the others. */
		if (scanner->stream_index + 1 == scanner->input.streams.count &&
		    !scanner->turns.by_stream.count)
			order_end_round(&scanner->queue);
	} else if (raw->type == TYPE_COMPRESSED || raw->type == TYPE_COMPRESSED2) {
		start_unpacking(scanner, raw);
	} else if (raw->type == TYPE_AUXTRACE) {
		skip_hardware_trace(scanner, raw);
	} else if (scanner->in_prelude && type_is_simpleperf(raw->type)) {
		simpleperf_read_record(&scanner->simpleperf, metadata, raw);
	} else if (scanner->in_prelude) {
		features_read_record(metadata, raw);
	} else if (raw->type == TYPE_SIMPLEPERF_EVENT_ID) {
		simpleperf_read_event_ids(metadata, raw);
	}
}

/* A record of an unknown type, or of no known event, is believed if a sound one follows it. */
static bool is_believable(struct scanner *scanner, const struct raw_record *raw)
{
	struct bytes after = bytes_slice(at_hand(current_stream(scanner)), raw->size, UINT64_MAX);
	struct raw_record next;

	if (raw->type == TYPE_FINISHED_ROUND)
		return raw->size == RECORD_HEADER_SIZE;
	if (raw->type == TYPE_AUXTRACE)
		return raw->size == AUXTRACE_RECORD_SIZE;
	if (scanner->in_prelude || after.size < RECORD_HEADER_SIZE)
		return true;
	if (raw->type >= TYPE_FIRST_TOOL &&
	    (record_type_name(raw->type) || type_is_simpleperf(raw->type)))
		return true;
	next = raw_record_at(after.data, scanner->metadata.swap);
	return next.type && next.type <= UINT16_MAX && next.size >= RECORD_HEADER_SIZE;
}

static bool frame_is_possible(const struct raw_record *raw)
{
	return raw->type && raw->type <= UINT16_MAX && raw->size >= RECORD_HEADER_SIZE &&
	       raw->size <= MAX_RECORD_SIZE;
}

static void keep_tool_record(struct scanner *scanner, const struct raw_record *raw)
{
	struct raw_record framed = raw_record_at(raw->start, scanner->metadata.swap);
	struct tool_record kept = { .offset = scanner->is_unpacking
						      ? 0
						      : stream_offset(outer_stream(scanner)) };

	if (raw->type < TYPE_FIRST_TOOL || raw->type >= TYPE_LIMIT ||
	    raw->type == TYPE_COMPRESSED || raw->type == TYPE_COMPRESSED2 ||
	    (scanner->in_prelude ? scanner->tool_records.count == MOST_KEPT_OF_PRELUDE
				 : !scanner->keeps_tool_records))
		return;
	kept.bytes = metadata_keep(&scanner->metadata, (struct bytes){ raw->start, framed.size });
	if (kept.bytes.size)
		vector_push(&scanner->tool_records, kept);
}

static enum scan_result scan_whole_record(struct scanner *scanner, const struct raw_record *raw)
{
	if (raw->type <= TYPE_LAST_KERNEL && scan_run(scanner, current_stream(scanner)))
		return SCAN_MORE;
	if (!is_believable(scanner, raw))
		return start_resync(scanner);
	keep_tool_record(scanner, raw);
	stream_skip(current_stream(scanner), raw->size);
	scanner->last_record = (struct bytes){ 0 };
	scanner->scanned_bytes += raw->size;
	scanner->counts.total++;
	if (raw->type < TYPE_LIMIT)
		scanner->counts.by_type[raw->type]++;
	if (raw->type <= TYPE_LAST_KERNEL)
		scanner->damage.bad_records++;
	else
		handle_tool_record(scanner, raw);
	return SCAN_MORE;
}

/* Brings the record to hand, with the tracing data that may follow it. */
static enum fill_result fill_record(struct scanner *scanner, struct raw_record *raw, bool may_wait)
{
	enum fill_result filled = fill(scanner, raw->size, may_wait);

	raw->start = current_stream(scanner)->pos;
	if (filled != FILL_DONE || raw->type != TYPE_TRACING_DATA)
		return filled;
	raw->size += MIN(tracing_data_after_record(raw, scanner->metadata.swap), MAX_RECORD_SIZE);
	filled = fill(scanner, raw->size, may_wait);
	raw->start = current_stream(scanner)->pos;
	return filled;
}

/* In the prelude, it ends at the first record that is the kernel's or is damaged. */
static enum scan_result scan_step(struct scanner *scanner, bool may_wait)
{
	enum fill_result filled;
	struct raw_record raw;

	if (scanner->stream_index == scanner->input.streams.count)
		return SCAN_END;
	if (*lost_flag(scanner))
		return resync(scanner, may_wait);
	filled = fill(scanner, RECORD_HEADER_SIZE, may_wait);
	if (filled != FILL_DONE)
		return filled == FILL_END ? leave_stream(scanner) : SCAN_WOULD_WAIT;
	raw = raw_record_at(current_stream(scanner)->pos, scanner->metadata.swap);
	if (scanner->in_prelude && (raw.type <= TYPE_LAST_KERNEL || !frame_is_possible(&raw)))
		return SCAN_END;
	if (!frame_is_possible(&raw))
		return start_resync(scanner);
	filled = fill_record(scanner, &raw, may_wait);
	if (filled != FILL_DONE)
		return filled == FILL_END ? handle_overlong(scanner) : SCAN_WOULD_WAIT;
	return scan_whole_record(scanner, &raw);
}

enum scan_result scanner_advance(struct scanner *scanner, bool may_wait)
{
	struct order_queue *queue = &scanner->queue;
	enum scan_result result;

	/* Late records wait for the next round's end, so that the order never depends on timing. */
	queue->safe_time = 0;
	result = order_admit_early(queue) ? SCAN_MORE : scan_step(scanner, may_wait);
	if (result == SCAN_END) {
		queue->safe_time = UINT64_MAX;
	} else if (queue->heap.count > MAX_WAITING_RUNS ||
		   (queue->heap.count && chunk_pool_is_full(&scanner->pool))) {
		order_force(queue);
		notes_add(
			scanner->notes,
			"%s needs more room to be sorted than there is, so some records may be out of "
			"time order; set TMPDIR to a disk with space, or record a shorter time",
			scanner->metadata.info.path);
	}
	return result;
}

static bool has_read_round_ahead(const struct order_queue *queue)
{
	return queue->early.count && !vector_last(&queue->early)->run.chunk;
}

void scanner_unpack_ahead(struct scanner *scanner, size_t size)
{
	struct order_queue *queue = &scanner->queue;
	uint64_t end = scanner->scanned_bytes + size;

	/* The recorder's own records are handed out as they are met. */
	if (!scanner->unpacked.decompressor || scanner->keeps_tool_records)
		return;
	queue->is_reading_ahead = true;
	while (scanner->scanned_bytes < end && !has_read_round_ahead(queue) &&
	       chunk_pool_has_room(&scanner->pool) && scan_step(scanner, false) == SCAN_MORE)
		continue;
	queue->is_reading_ahead = false;
}

static void read_ahead(struct scanner *scanner)
{
	const struct stream *stream = outer_stream(scanner);

	simpleperf_read_ahead(&scanner->simpleperf, &scanner->metadata, stream_unread(stream));
	if (scanner->metadata.info.is_pipe && stream->kind == STREAM_MAPPED)
		features_read_late_build_ids(&scanner->metadata, stream_unread(stream));
}

bool scanner_read_prelude(struct scanner *scanner, struct error *err)
{
	const struct recording_info *info = &scanner->metadata.info;

	scanner->in_prelude = true;
	while (scan_step(scanner, true) == SCAN_MORE) {
		if (scanner->scanned_bytes > MAX_PRELUDE_SIZE)
			return error_set(
				err, ERROR_LIMIT,
				"%s has more than %u MiB of metadata, the limit; it is probably damaged, so record it again",
				info->path, (unsigned)(MAX_PRELUDE_SIZE >> 20));
	}
	scanner->in_prelude = false;
	if (!info->events.count)
		return error_set(
			err, ERROR_FORMAT,
			"%s describes no events: it is cut off, or the recorder failed; record it again",
			info->path);
	metadata_finish(&scanner->metadata);
	if (scanner->stream_index < scanner->input.streams.count)
		read_ahead(scanner);
	turns_start(&scanner->turns, info, scanner->metadata.swap, scanner->input.streams.count);
	for (size_t i = 0; i < MIN(scanner->stream_index, scanner->turns.by_stream.count); i++)
		scanner->turns.by_stream.items[i].has_ended = true;
	scanner->counts.by_event = must_zalloc(info->events.count, sizeof(struct event_counts));
	scanner->damage.state = scanner->input.state;
	return true;
}

void scanner_free(struct scanner *scanner)
{
	order_free(&scanner->queue, &scanner->pool);
	stream_close(&scanner->unpacked, &scanner->pool);
	turns_free(&scanner->turns, &scanner->pool);
	input_close_streams(&scanner->input, &scanner->pool);
	chunk_pool_free(&scanner->pool);
	input_close(&scanner->input);
	simpleperf_reader_free(&scanner->simpleperf);
	metadata_free(&scanner->metadata);
	vector_free(&scanner->tool_records);
	free(scanner->counts.by_event);
}
