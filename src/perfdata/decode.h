/* From the bytes of a kernel record to a struct record. Samples take the inline path. */
#pragma once

#include "base/buffer.h"
#include "perfdata/metadata.h"

/* What puts a record in its place. */
struct record_key {
	const struct event *event; /* NULL if the record is too short, or of no known event. */
	uint64_t time;		   /* 0 for a record that is to be handled at once. */
};

struct record_key decode_trailer_key(const struct metadata *metadata, const uint8_t *start);

/* swap is metadata's own. The hot loops pass it as a constant. */
ALWAYS_INLINE struct record_key decode_key(const struct metadata *metadata,
					   const struct raw_record *raw, bool swap)
{
	const uint8_t *body = raw->start + RECORD_HEADER_SIZE;
	size_t size = raw->size - RECORD_HEADER_SIZE;
	const struct event *event = metadata->only_event;
	uint64_t time = 0;

	if (__builtin_expect(raw->type != TYPE_SAMPLE, 0))
		return decode_trailer_key(metadata, raw->start);
	if (!event && size >= metadata->sample_id_offset + FIELD_SIZE)
		event = metadata_event(metadata, u64_at(body + metadata->sample_id_offset, swap));
	if (!event || size < event->layout.fixed_size)
		return (struct record_key){ 0 };
	if (metadata->is_ordered && (event->attr.sample_type & SAMPLE_TIME))
		time = u64_at(body + event->layout.time, swap);
	return (struct record_key){ event, time == UINT64_MAX ? 0 : time };
}

static inline void decode_common(const struct raw_record *raw, const struct event *event,
				 struct record *out)
{
	out->mode = cpu_mode_from(raw->misc & MISC_MODE_MASK);
	out->event = event;
	out->time = 0;
	out->pid = out->tid = out->writer_pid = out->writer_tid = -1;
	out->cpu = NO_CPU;
}

/* decode_key() has checked the size. */
ALWAYS_INLINE void decode_sample(const struct raw_record *raw, const struct event *event, bool swap,
				 struct record *out)
{
	const uint8_t *body = raw->start + RECORD_HEADER_SIZE;
	const struct event_layout *layout = &event->layout;
	uint64_t type = event->attr.sample_type;

	decode_common(raw, event, out);
	out->kind = RECORD_SAMPLE;
	out->sample = (struct sample_record){
		.body = { body, raw->size - RECORD_HEADER_SIZE },
		.period = type & SAMPLE_PERIOD ? u64_at(body + layout->period, swap)
					       : event->attr.sample_period,
		.writer = event,
	};
	if (type & SAMPLE_TID) {
		out->pid = (int32_t)u32_at(body + layout->tid, swap);
		out->tid = (int32_t)u32_at(body + layout->tid + sizeof(uint32_t), swap);
	}
	if (type & SAMPLE_TIME)
		out->time = u64_at(body + layout->time, swap);
	if (type & SAMPLE_CPU)
		out->cpu = u32_at(body + layout->cpu, swap);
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
/* Adds the bytes that such a record was decoded from, with this time if it is a switch. */
void side_band_add(struct buffer *out, const struct record *record, uint64_t switch_time);
