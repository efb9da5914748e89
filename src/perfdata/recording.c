#include "perfdata/recording.h"

#include "perfdata/counters.h"
#include "perfdata/deferred.h"
#include "perfdata/machine_guess.h"
#include "perfdata/scan/scanner.h"

struct recording {
	struct scanner scanner;
	struct record_source source; /* If it has a context, the scanner only holds the metadata. */
	struct counter_reader counters;
	struct chunk *counters_chunk; /* A mark may fall between the samples of one record. */
	struct deferred_samples deferred;
	uint64_t taken_bytes, taken_at_read_ahead;
	size_t taken_tool_records;
	bool is_dumped;
	bool is_scanned, is_reported;
};

static bool check_memory(const struct scanner *scanner, struct error *err)
{
	return (!scanner->pool.lacks_memory && !scanner->metadata.lacks_memory) ||
	       error_no_memory(err, "the records of %s", scanner->metadata.info.path);
}

static bool check_read_whole(const struct scanner *scanner, struct error *err)
{
	if (scanner->queue.saw_change ||
	    input_has_changed(&scanner->input, &scanner->metadata.info))
		return error_set(
			err, ERROR_FORMAT,
			"%s changed while it was being read; run again once nothing writes to it, or read a copy",
			scanner->metadata.info.path);
	return check_memory(scanner, err);
}

bool recording_open(const char *path, struct notes *notes, struct recording **out,
		    struct error *err)
{
	struct recording *recording = NEW(struct recording);
	struct scanner *scanner = &recording->scanner;

	if (!input_open(&scanner->input, path, &scanner->metadata, &scanner->pool, err) ||
	    !scanner_read_prelude(scanner, err) || !check_memory(scanner, err)) {
		/* Whatever else went wrong may only follow from that. */
		check_memory(scanner, err);
		recording_free(recording);
		return false;
	}
	scanner->notes = notes;
	if (!scanner->metadata.info.machine)
		scanner->metadata.info.machine = machine_guess(scanner);
	*out = recording;
	return true;
}

bool recording_open_source(const struct record_source *source, const char *path,
			   struct recording **out, struct error *err)
{
	struct recording *recording = NEW(struct recording);
	struct scanner *scanner = &recording->scanner;

	recording->source = *source;
	recording->is_reported = true;
	recording_rename(recording, path);
	if (!source->describe(source->context, &scanner->metadata, &scanner->counts, err)) {
		recording_free(recording);
		return false;
	}
	*out = recording;
	return true;
}

/* At the end, or when the caller stops short of it. */
static void report_once(struct recording *recording)
{
	const struct scanner *scanner = &recording->scanner;
	const char *path = scanner->metadata.info.path;
	struct error failure;

	if (recording->is_reported)
		return;
	recording->is_reported = true;
	if (!check_read_whole(scanner, &failure)) {
		notes_keep_failure(scanner->notes, &failure);
		return; /* What looks like damage is none. */
	}
	damage_report(&scanner->damage, path, scanner->notes);
	if (scanner->counts.by_type[TYPE_ATTR] > scanner->metadata.info.events.count)
		notes_add(scanner->notes,
			  "%s declares events after its first records, and those were not read; "
			  "have perf inject write it to a file",
			  path);
	if (scanner->metadata.info.has_feature[FEATURE_STAT])
		notes_add(
			scanner->notes,
			"%s holds the counts of perf stat, which were skipped; perf stat report shows them",
			path);
	if (scanner->counts.by_type[TYPE_AUXTRACE])
		notes_add(
			scanner->notes,
			"%s holds a hardware trace (Intel PT, Arm SPE or CoreSight), which was skipped; "
			"perf inject --itrace turns it into samples",
			path);
}

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	report_once(recording);
	chunk_let_go(&recording->scanner.pool, recording->counters_chunk);
	counters_free(&recording->counters);
	deferred_free(&recording->deferred, &recording->scanner.pool);
	scanner_free(&recording->scanner);
	free(recording);
}

const struct recording_info *recording_info(const struct recording *recording)
{
	return &recording->scanner.metadata.info;
}

bool events_record(const struct recording_info *info, enum sample_field field)
{
	vector_for_each(event, &info->events) {
		if ((*event)->attr.sample_type & field)
			return true;
	}
	return false;
}

void recording_rename(struct recording *recording, const char *path)
{
	struct metadata *metadata = &recording->scanner.metadata;

	metadata->info.path = arena_strdup(&metadata->arena, path);
}

const struct record_counts *recording_counts(const struct recording *recording)
{
	return &recording->scanner.counts;
}

void recording_keep_file_order(struct recording *recording)
{
	recording->scanner.metadata.is_ordered = false;
}

void recording_yield_all(struct recording *recording, bool is_dumped)
{
	recording->scanner.keeps_tool_records = true;
	recording->is_dumped = is_dumped;
}

/* The functions that give a bool here say whether *out is to be handed out. */
static bool finish_sample(struct recording *recording, struct record *out)
{
	if (!event_reads_counters(out->event))
		return true;
	counters_start(&recording->counters, out);
	return false;
}

static bool take_unusual_sample(struct recording *recording, struct chunk *chunk,
				struct record *out)
{
	if (out->event->is_off_cpu)
		sample_apply_off_cpu(out);
	if (attr_has(&out->event->attr, ATTR_DEFER_CALLCHAIN) && !recording->is_dumped &&
	    deferred_add(&recording->deferred, out))
		return false;
	if (event_reads_counters(out->event) && chunk != recording->counters_chunk) {
		chunk_let_go(&recording->scanner.pool, recording->counters_chunk);
		recording->counters_chunk = chunk_hold(chunk);
		chunk->is_lent = true;
	}
	return finish_sample(recording, out);
}

static void take_deferred_chain(struct recording *recording, const struct raw_record *raw,
				const struct event *event)
{
	struct record record;
	struct cursor c = decode_trailer(raw, event, &record);
	uint64_t cookie = cursor_u64(&c);

	deferred_complete(&recording->deferred, record.tid, cookie,
			  cursor_array(&c, cursor_u64(&c), FIELD_SIZE));
}

/* Of the oldest record that waits; 0 if it came through a pipe or a decompressor. */
static uint64_t offset_of_first(const struct recording *recording)
{
	const struct run *run = recording->scanner.queue.heap.items;

	return run->chunk->kind == CHUNK_OF_FILE ? (uint64_t)(run->pos - run->chunk->file.data) : 0;
}

static void count_malformed(struct recording *recording, uint32_t type)
{
	struct damage *damage = &recording->scanner.damage;

	damage->bad_records++;
	if (!damage->first_bad_type && (damage->first_bad_offset = offset_of_first(recording)))
		damage->first_bad_type = type;
}

static bool take_side_band(struct recording *recording, struct raw_record raw,
			   const struct event *event, struct record *out)
{
	struct event_counts *counts = &recording->scanner.counts.by_event[event->index];
	enum decode_result result = decode_side_band(&raw, event, out);

	if (raw.type == TYPE_CALLCHAIN_DEFERRED)
		take_deferred_chain(recording, &raw, event);
	if (result == DECODE_MALFORMED)
		count_malformed(recording, raw.type);
	if (result != DECODE_DONE)
		return result == DECODE_UNUSED && recording->is_dumped;
	if (out->kind == RECORD_LOST_SAMPLES)
		*(out->lost.is_filtered ? &counts->filtered_samples : &counts->lost_samples) +=
			out->lost.count;
	return out->kind != RECORD_EXIT || !deferred_precede_exit(&recording->deferred, out);
}

ALWAYS_INLINE bool take_ordered(struct recording *recording, bool swap, struct record *out)
{
	struct scanner *scanner = &recording->scanner;
	const struct run *run = scanner->queue.heap.items;
	const struct event *event = run->key.event;
	struct raw_record raw = kernel_record_at(run->pos, swap);
	bool is_taken;

	if (!run_holds(run, &raw)) {
		order_drop_changed(&scanner->queue, &scanner->pool);
		return false;
	}
	if (__builtin_expect(recording->is_dumped, 0))
		out->offset = offset_of_first(recording);
	if (raw.type == TYPE_SAMPLE) {
		decode_sample(&raw, event, swap, out);
		is_taken =
			event->has_plain_samples || take_unusual_sample(recording, run->chunk, out);
	} else {
		is_taken = take_side_band(recording, raw, event, out);
	}
	run->chunk->is_lent |= is_taken;
	recording->taken_bytes += raw.size;
	scanner->pool.touched_bytes += raw.size;
	order_advance(&scanner->queue, raw.size, &scanner->metadata, &scanner->pool, swap);
	return is_taken;
}

static bool take_deferred(struct recording *recording, struct record *out)
{
	deferred_take(&recording->deferred, &recording->scanner.pool, out);
	return out->kind != RECORD_SAMPLE || finish_sample(recording, out);
}

static bool take_tool_record(struct recording *recording, struct record *out)
{
	const struct metadata *metadata = &recording->scanner.metadata;
	struct tool_record kept =
		recording->scanner.tool_records.items[recording->taken_tool_records++];
	struct raw_record raw = raw_record_at(kept.bytes.data, metadata->swap);

	decode_common(&raw, metadata->info.events.items[0], out);
	out->kind = raw.type == TYPE_FINISHED_ROUND ? RECORD_ROUND : RECORD_OTHER;
	out->encoded = raw.start;
	out->offset = kept.offset;
	return true;
}

/* READ_RECORD here only says to try again. */
static enum read_result read_further(struct recording *recording, bool may_wait)
{
	enum scan_result result;

	if (recording->is_scanned) {
		deferred_give_up(&recording->deferred);
		if (deferred_has_ready(&recording->deferred))
			return READ_RECORD;
		report_once(recording);
		return READ_END;
	}
	result = scanner_advance(&recording->scanner, may_wait);
	recording->is_scanned = result == SCAN_END;
	return result == SCAN_WOULD_WAIT ? READ_WOULD_WAIT : READ_RECORD;
}

enum read_result recording_next(struct recording *recording, bool may_wait, struct record *out)
{
	struct scanner *scanner = &recording->scanner;
	const struct record_source *source = &recording->source;
	bool is_taken = source->context;

	if (is_taken && !source->next(source->context, scanner->pool.last_mark + 1, out))
		return READ_END;
	while (!is_taken) {
		enum read_result result;

		if (counters_are_pending(&recording->counters))
			is_taken = counters_next(&recording->counters, &scanner->metadata, out);
		else if (deferred_has_ready(&recording->deferred))
			is_taken = take_deferred(recording, out);
		else if (scanner->keeps_tool_records &&
			 recording->taken_tool_records < scanner->tool_records.count)
			is_taken = take_tool_record(recording, out);
		else if (order_has_ready(&scanner->queue))
			is_taken = scanner->metadata.swap ? take_ordered(recording, true, out)
							  : take_ordered(recording, false, out);
		else if ((result = read_further(recording, may_wait)) != READ_RECORD)
			return result;
	}
	if (out->kind == RECORD_SAMPLE)
		scanner->counts.by_event[out->event->index].samples++;
	return READ_RECORD;
}

void recording_read_ahead(struct recording *recording)
{
	/* A little more than was taken, so that the next round is there in time. */
	scanner_unpack_ahead(&recording->scanner,
			     (recording->taken_bytes - recording->taken_at_read_ahead) * 9 / 8);
	recording->taken_at_read_ahead = recording->taken_bytes;
}

uint64_t recording_mark(struct recording *recording)
{
	return ++recording->scanner.pool.last_mark;
}

void recording_release(struct recording *recording, uint64_t mark)
{
	if (recording->source.context)
		recording->source.release(recording->source.context, mark);
	else
		chunk_pool_release(&recording->scanner.pool, mark);
}

void recording_page_out(struct recording *recording, uint64_t mark)
{
	chunk_pool_page_out(&recording->scanner.pool, mark);
}

bool recording_is_buffered(const struct recording *recording)
{
	return recording->scanner.pool.has_buffers;
}

struct paging_work recording_take_paging(struct recording *recording)
{
	struct chunk_pool *pool = &recording->scanner.pool;

	return (struct paging_work){ chunk_pool_take_to_map(pool), chunk_pool_take_to_drop(pool) };
}

void paging_work_do(struct paging_work work)
{
	drop_list_flush(&work.to_drop);
	file_map_pages(work.to_map);
}

double recording_progress(const struct recording *recording)
{
	const struct scanner *scanner = &recording->scanner;
	double scanned_part =
		(double)input_bytes_read(&scanner->input) / (double)MAX(scanner->input.size, 1);

	if (recording->source.context)
		return recording->source.progress(recording->source.context);
	if (!scanner->input.size)
		return -1;
	return scanned_part * (double)recording->taken_bytes /
	       (double)MAX(scanner->scanned_bytes, 1);
}

bool recording_lacks_records(const struct recording *recording)
{
	return damage_costs_records(&recording->scanner.damage);
}
