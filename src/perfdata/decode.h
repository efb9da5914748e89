/* From the bytes of a kernel record to a struct record. Samples take the inline path. */
#pragma once

#include "perfdata/metadata.h"

/* What puts a record in its place. */
struct record_key {
	const struct event *event; /* NULL if the record is too short, or of no known event. */
	uint64_t time;		   /* 0 for a record that is to be handled at once. */
};

struct record_key decode_trailer_key(const struct metadata *metadata, const struct raw_record *raw);

static inline uint64_t decode_u64_at(const uint8_t *field, bool swap)
{
	struct cursor c = { field, field + FIELD_SIZE, swap, false };

	return cursor_u64(&c);
}

static inline struct record_key decode_key(const struct metadata *metadata,
					   const struct raw_record *raw)
{
	const uint8_t *body = raw->start + RECORD_HEADER_SIZE;
	size_t size = raw->size - RECORD_HEADER_SIZE;
	const struct event *event = metadata->only_event;
	uint64_t time = 0;

	if (raw->type != TYPE_SAMPLE)
		return decode_trailer_key(metadata, raw);
	if (!event && size >= metadata->sample_id_offset + FIELD_SIZE)
		event = metadata_event(
			metadata, decode_u64_at(body + metadata->sample_id_offset, metadata->swap));
	if (!event || size < event->layout.fixed_size)
		return (struct record_key){ 0 };
	if (metadata->is_ordered && (event->attr.sample_type & SAMPLE_TIME))
		time = decode_u64_at(body + event->layout.time, metadata->swap);
	return (struct record_key){ event, time == UINT64_MAX ? 0 : time };
}

static inline void decode_common(const struct raw_record *raw, const struct event *event,
				 struct record *out)
{
	unsigned mode = raw->misc & MISC_MODE_MASK;

	out->mode = mode <= CPU_MODE_GUEST_USER ? mode : CPU_MODE_UNKNOWN;
	out->event = event;
	out->time = 0;
	out->pid = out->tid = out->writer_pid = out->writer_tid = -1;
	out->cpu = NO_CPU;
}

/* Reads the fields that samples and trailers share, those in type. */
static inline void decode_ids(struct cursor *c, uint64_t type, struct record *out)
{
	if (type & SAMPLE_TID) {
		out->pid = (int32_t)cursor_u32(c);
		out->tid = (int32_t)cursor_u32(c);
	}
	if (type & SAMPLE_TIME)
		out->time = cursor_u64(c);
	if (type & SAMPLE_ADDR)
		cursor_u64(c);
	if (type & SAMPLE_ID)
		cursor_u64(c);
	if (type & SAMPLE_STREAM_ID)
		cursor_u64(c);
	if (type & SAMPLE_CPU) {
		out->cpu = cursor_u32(c);
		cursor_u32(c);
	}
}

static inline void decode_sample(const struct raw_record *raw, const struct event *event,
				 struct record *out)
{
	struct cursor c = raw_record_body(raw, event->swap);
	uint64_t type = event->attr.sample_type;

	decode_common(raw, event, out);
	out->kind = RECORD_SAMPLE;
	out->sample = (struct sample_record){ .body = { c.pos, cursor_left(&c) }, .writer = event };
	if (type & SAMPLE_IDENTIFIER)
		cursor_u64(&c);
	if (type & SAMPLE_IP)
		cursor_u64(&c);
	decode_ids(&c, type, out);
	out->sample.period = type & SAMPLE_PERIOD ? cursor_u64(&c) : event->attr.sample_period;
}

/* Fills the common fields from the trailer, and gives the part of the body that precedes it. */
struct cursor decode_trailer(const struct raw_record *raw, const struct event *event,
			     struct record *out);

enum decode_result {
	DECODE_DONE,
	DECODE_UNUSED, /* No struct record stands for this type. */
	DECODE_MALFORMED,
};

/* For all but samples. */
enum decode_result decode_side_band(const struct raw_record *raw, const struct event *event,
				    struct record *out);
