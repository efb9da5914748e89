/* The container in which a recording keeps the kernel's descriptions of its tracepoints. */
#pragma once

#include "base/buffer.h"
#include "base/strings.h"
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
	size_t size; /* Without any padding after it. */
};

/* Damaged data gives the formats that precede the damage. */
void tracing_data_parse(struct bytes bytes, struct tracing_data *out);
void tracing_data_free(struct tracing_data *data);
const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id);
/* Adds "system:name". */
void tracepoint_format_add_name(struct buffer *name, const struct tracepoint_format *format);

/* perf puts the data after the record, and simpleperf inside it. This is how much follows. */
uint32_t tracing_data_after_record(const struct raw_record *raw, bool swap);
/* raw's size must include what follows. */
struct bytes tracing_data_in_record(const struct raw_record *raw, bool swap);
