/* The container in which a recording keeps the kernel's descriptions of its tracepoints. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "base/vector.h"
#include "perfdata/format.h"

struct tracepoint_format {
	const char *system;
	uint64_t id;	   /* An event's config. */
	struct bytes text; /* The format file of tracefs. */
};

/* It points into the bytes that were parsed. */
struct tracing_data {
	bool big_endian;
	uint8_t long_size;
	VECTOR(struct tracepoint_format) formats;
	struct table formats_by_id;
	struct bytes printk_formats;
};

/* Damaged data gives the formats that precede the damage. */
void tracing_data_parse(struct bytes bytes, struct tracing_data *out);
void tracing_data_free(struct tracing_data *data);
const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id);
/* Adds "system:name". */
void tracepoint_format_add_name(struct buffer *name, const struct tracepoint_format *format);
/* Adds the names of its own fields, with commas between. */
void tracepoint_format_add_fields(struct buffer *names, const struct tracepoint_format *format);

/* Where a field lies in a tracepoint's payloads. Zeroed means that there is no such field. */
struct payload_field {
	uint16_t offset, size;
	bool is_indirect; /* A __data_loc: it holds the place and the length of the value. */
};

struct payload_field tracepoint_format_field(const struct tracepoint_format *format,
					     const char *name);

/* Both leave payload at its start, and mark it as overrun if the field lies beyond its end. */
static inline uint64_t payload_number(struct cursor *payload, struct payload_field field)
{
	struct cursor c = *payload;
	uint64_t number;

	if (!field.size)
		return 0;
	cursor_skip(&c, field.offset);
	number = field.size == 1   ? cursor_u8(&c)
		 : field.size == 2 ? cursor_u16(&c)
				   : cursor_word(&c, field.size == 8);
	payload->overrun = c.overrun;
	return number;
}

static inline struct bytes payload_bytes(struct cursor *payload, struct payload_field field)
{
	uint64_t place = field.is_indirect ? payload_number(payload, field) : 0;
	struct cursor c = *payload;
	struct bytes value;

	cursor_skip(&c, field.is_indirect ? place & UINT16_MAX : field.offset);
	value = cursor_bytes(&c, field.is_indirect ? place >> 16 : field.size);
	payload->overrun = c.overrun;
	return value;
}

/* perf puts the data after the record, and simpleperf inside it. This is how much follows. */
uint32_t tracing_data_after_record(const struct raw_record *raw, bool swap);
/* raw's size must include what follows. */
struct bytes tracing_data_in_record(const struct raw_record *raw, bool swap);
