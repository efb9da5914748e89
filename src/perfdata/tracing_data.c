#include "perfdata/tracing_data.h"

#define MAGIC "\027\010\104tracing"
#define MAX_BARE_RECORD_SIZE 16

/* The rest of the first line that has this label. */
static struct bytes labelled_value(struct bytes text, const char *label)
{
	const uint8_t *found =
		text.size ? memmem(text.data, text.size, label, strlen(label)) : NULL;
	struct bytes value = { 0 };
	const uint8_t *end;

	if (found)
		value = bytes_slice(text, (size_t)(found - text.data) + strlen(label), UINT64_MAX);
	end = value.size ? memchr(value.data, '\n', value.size) : NULL;
	return bytes_slice(value, 0, end ? (size_t)(end - value.data) : 0);
}

static void read_formats(struct cursor *c, const char *system, struct tracing_data *out)
{
	for (uint32_t left = cursor_u32(c); left && !c->overrun; left--) {
		struct tracepoint_format format = { system, 0, cursor_bytes(c, cursor_u64(c)) };
		struct bytes digits = labelled_value(format.text, "\nID: ");

		for (size_t i = 0; i < digits.size; i++)
			format.id = format.id * 10 + (uint8_t)(digits.data[i] - '0');
		if (digits.size)
			vector_push(&out->formats, format);
	}
}

static void skip_named_section(struct cursor *c)
{
	cursor_string(c);
	cursor_skip(c, cursor_u64(c));
}

void tracing_data_parse(struct bytes bytes, struct tracing_data *out)
{
	struct cursor c = cursor_over(bytes, false);
	struct bytes magic = cursor_bytes(&c, strlen(MAGIC));
	bool has_names;

	*out = (struct tracing_data){ 0 };
	if (!magic.size || memcmp(magic.data, MAGIC, magic.size) != 0)
		return;
	has_names = !string_equals(cursor_string(&c) ?: "",
				   "0.5"); /* Later versions end with those of tasks. */
	out->big_endian = cursor_u8(&c);
	out->long_size = cursor_u8(&c);
	c.swap = needs_swap(out->big_endian);
	cursor_u32(&c);		/* The page size. */
	skip_named_section(&c); /* header_page */
	skip_named_section(&c); /* header_event */
	read_formats(&c, "ftrace", out);
	for (uint32_t left = cursor_u32(&c); left && !c.overrun; left--)
		read_formats(&c, cursor_string(&c), out);
	cursor_skip(&c, cursor_u32(&c)); /* Kernel symbols, which perf leaves empty. */
	out->printk_formats = cursor_bytes(&c, cursor_u32(&c));
	cursor_skip(&c, has_names ? cursor_u64(&c) : 0);
	out->size = bytes.size - cursor_left(&c);
	vector_for_each(format, &out->formats) {
		if (!tracing_data_find(out, format->id))
			table_put(&out->formats_by_id, format->id, format);
	}
}

void tracing_data_free(struct tracing_data *data)
{
	vector_free(&data->formats);
	table_free(&data->formats_by_id);
}

const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id)
{
	return table_get(&data->formats_by_id, id);
}

void tracepoint_format_add_name(struct buffer *name, const struct tracepoint_format *format)
{
	struct bytes own = labelled_value(format->text, "name: ");

	buffer_format(name, "%s:", format->system);
	buffer_add(name, own.data, own.size);
}

uint32_t tracing_data_after_record(const struct raw_record *raw, bool swap)
{
	struct cursor c = raw_record_body(raw, swap);

	return raw->size <= MAX_BARE_RECORD_SIZE ? cursor_u32(&c) : 0;
}

struct bytes tracing_data_in_record(const struct raw_record *raw, bool swap)
{
	struct cursor c = raw_record_body(raw, swap);
	uint32_t stated_size = raw_record_at(raw->start, swap).size;

	if (stated_size < raw->size)
		cursor_skip(&c, stated_size - RECORD_HEADER_SIZE);
	else
		cursor_u32(&c);
	return cursor_rest(&c);
}
