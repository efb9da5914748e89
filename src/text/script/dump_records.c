#include "text/script/dump_records.h"

#include <inttypes.h>

#include "base/strings.h"

#define THREAD_NAME_SIZE 16

enum cpu_map_form {
	CPUS_LISTED,
	CPUS_AS_MASK,
	CPUS_AS_RANGE,
};

enum event_update_kind {
	UPDATE_UNIT,
	UPDATE_SCALE,
	UPDATE_NAME,
	UPDATE_CPUS,
};

/* Writes ascending numbers as 0-3,8. */
struct range_writer {
	struct buffer *text;
	size_t start; /* Of the list in text. */
	int first, last;
	bool is_open;
};

static void end_range(struct range_writer *writer)
{
	if (!writer->is_open)
		return;
	buffer_format(writer->text, "%s%d", writer->text->size > writer->start ? "," : "",
		      writer->first);
	if (writer->last > writer->first)
		buffer_format(writer->text, "-%d", writer->last);
}

static void add_to_range(struct range_writer *writer, int first, int last)
{
	if (!writer->is_open || first != writer->last + 1) {
		end_range(writer);
		writer->first = first;
	}
	writer->last = last;
	writer->is_open = true;
}

static void add_cpu_mask(struct cursor c, struct range_writer *writer)
{
	unsigned count = cursor_u16(&c);
	bool is_64 = cursor_u16(&c) == sizeof(uint64_t);

	cursor_skip(&c, is_64 ? sizeof(uint32_t) : 0);
	for (int first = 0; count-- && cursor_left(&c); first += is_64 ? 64 : 32) {
		for (uint64_t word = cursor_word(&c, is_64); word; word &= word - 1)
			add_to_range(writer, first + __builtin_ctzll(word),
				     first + __builtin_ctzll(word));
	}
}

static void add_cpus(struct cursor c, struct buffer *text)
{
	struct range_writer writer = { text, .start = text->size };
	unsigned form = cursor_u16(&c);

	if (form == CPUS_AS_MASK) {
		add_cpu_mask(c, &writer);
	} else if (form == CPUS_AS_RANGE) {
		int first;

		if (cursor_u16(&c)) /* It has the CPU that stands for any. */
			add_to_range(&writer, -1, -1);
		first = cursor_u16(&c);
		add_to_range(&writer, first, cursor_u16(&c));
	} else {
		for (unsigned left = cursor_u16(&c); left && cursor_left(&c); left--) {
			int cpu = (int16_t)cursor_u16(&c);

			add_to_range(&writer, cpu, cpu);
		}
	}
	end_range(&writer);
}

static void add_cpu_map(const struct event *event __attribute__((unused)), struct cursor c,
			struct buffer *text)
{
	buffer_add_text(text, ": ");
	add_cpus(c, text);
}

static void add_thread_map(const struct event *event __attribute__((unused)), struct cursor c,
			   struct buffer *text)
{
	uint64_t count = cursor_u64(&c);

	buffer_format(text, " nr: %" PRIu64 " thread%s: ", count, count > 1 ? "s" : "");
	for (uint64_t i = 0; i < count && cursor_left(&c); i++) {
		buffer_format(text, "%s%d", i ? ", " : "", (int32_t)cursor_u64(&c));
		cursor_skip(&c, THREAD_NAME_SIZE);
	}
}

static void add_id_index(const struct event *event __attribute__((unused)), struct cursor c,
			 struct buffer *text)
{
	static const char *const names[] = { "\n ... id", "  idx", "  cpu", "  tid" };
	uint64_t count = cursor_u64(&c);

	buffer_format(text, " nr: %" PRIu64, count);
	for (; count && cursor_left(&c); count--) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			buffer_format(text, "%s: %" PRId64, names[i], (int64_t)cursor_u64(&c));
	}
}

static void add_event_update(const struct event *event __attribute__((unused)), struct cursor c,
			     struct buffer *text)
{
	uint64_t kind = cursor_u64(&c), bits;
	double scale;

	buffer_format(text, "\n... id:    %" PRIu64 "\n... ", cursor_u64(&c));
	switch (kind) {
	case UPDATE_UNIT:
	case UPDATE_NAME:
		buffer_add_text(text, kind == UPDATE_UNIT ? "unit:  " : "name:  ");
		buffer_add_name(text, cursor_string(&c));
		break;
	case UPDATE_SCALE:
		bits = cursor_u64(&c);
		memcpy(&scale, &bits, sizeof(scale));
		buffer_format(text, "scale: %f", scale);
		break;
	case UPDATE_CPUS:
		add_cpus(c, text);
		break;
	default:
		buffer_add_text(text, "unknown type");
		break;
	}
}

/* The record grew by the fields from the cycles on. */
static void add_time_conversion(const struct event *event __attribute__((unused)), struct cursor c,
				struct buffer *text)
{
	static const char *const names[] = { "Time Shift", "Time Multiplier", "Time Zero",
					     "Time Cycles", "Time Mask" };

	for (size_t i = 0; i < ARRAY_SIZE(names) && cursor_left(&c); i++)
		buffer_format(text, "\n... %-15s %" PRIu64, names[i], cursor_u64(&c));
	if (!cursor_left(&c))
		return;
	buffer_format(text, "\n... Cap Time Zero   %u", cursor_u8(&c));
	buffer_format(text, "\n... Cap Time Short  %u", cursor_u8(&c));
}

static void add_read(const struct event *event, struct cursor c, struct buffer *text)
{
	static const struct {
		enum read_field field;
		const char *name;
	} fields[] = { { READ_TIME_ENABLED, "time enabled" },
		       { READ_TIME_RUNNING, "time running" },
		       { READ_ID, "id" },
		       { READ_LOST, "lost" } };

	buffer_format(text, ": %d", (int32_t)cursor_u32(&c));
	buffer_format(text, " %d ", (int32_t)cursor_u32(&c));
	buffer_add_name(text, event->name);
	if (event->attr.read_format & READ_GROUP)
		return;
	buffer_format(text, " %" PRIu64, cursor_u64(&c));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (event->attr.read_format & fields[i].field)
			buffer_format(text, "\n... %-12s : %" PRIu64, fields[i].name,
				      cursor_u64(&c));
	}
}

static void add_aux(const struct event *event __attribute__((unused)), struct cursor c,
		    struct buffer *text)
{
	static const char letters[] = "TOPC"; /* Truncated, overwritten, partial and collided. */
	uint64_t offset = cursor_u64(&c), size = cursor_u64(&c), flags = cursor_u64(&c);

	buffer_format(text, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [",
		      offset, size, flags);
	for (size_t bit = 0; letters[bit]; bit++) {
		if (flags >> bit & 1)
			buffer_add_char(text, letters[bit]);
	}
	buffer_add_char(text, ']');
}

static void add_trace_start(const struct event *event __attribute__((unused)), struct cursor c,
			    struct buffer *text)
{
	buffer_format(text, " pid: %u", cursor_u32(&c));
	buffer_format(text, " tid: %u", cursor_u32(&c));
}

static void add_lost(const struct event *event __attribute__((unused)), struct cursor c,
		     struct buffer *text)
{
	buffer_format(text, ": id:%" PRIu64, cursor_u64(&c));
	buffer_format(text, ": lost:%" PRIu64, cursor_u64(&c));
}

static void add_lost_samples(const struct event *event, struct cursor c, struct buffer *text)
{
	uint64_t type = event->attr.sample_type, count = cursor_u64(&c), id = 0;

	if ((type & (SAMPLE_ID | SAMPLE_IDENTIFIER)) &&
	    attr_has(&event->attr, ATTR_SAMPLE_ID_ALL)) {
		uint64_t before =
			type & SAMPLE_ID ? SAMPLE_TID | SAMPLE_TIME
					 : SAMPLE_TID | SAMPLE_TIME | SAMPLE_STREAM_ID | SAMPLE_CPU;

		cursor_array(&c, (uint64_t)__builtin_popcountll(type & before), FIELD_SIZE);
		id = cursor_u64(&c);
	}
	buffer_format(text, ": id:%" PRIu64 ": lost samples :%" PRIu64, id, count);
}

/* By the names of their types. */
static const struct {
	const char *type;
	void (*add)(const struct event *event, struct cursor body, struct buffer *text);
} printers[] = {
	{ "LOST", add_lost },
	{ "READ", add_read },
	{ "AUX", add_aux },
	{ "ITRACE_START", add_trace_start },
	{ "LOST_SAMPLES", add_lost_samples },
	{ "ID_INDEX", add_id_index },
	{ "THREAD_MAP", add_thread_map },
	{ "CPU_MAP", add_cpu_map },
	{ "EVENT_UPDATE", add_event_update },
	{ "TIME_CONV", add_time_conversion },
};

bool dump_add_record(const struct record *record, const struct raw_record *raw, struct buffer *text)
{
	const char *type = record_type_name(raw->type);

	for (size_t i = 0; type && i < ARRAY_SIZE(printers); i++) {
		if (!string_equals(type, printers[i].type))
			continue;
		buffer_format(text, "PERF_RECORD_%s", type);
		printers[i].add(record->event, raw_record_body(raw, record->event->swap), text);
		buffer_add_char(text, '\n');
		return true;
	}
	return false;
}

void dump_add_counters(const struct event *event, struct bytes body, struct buffer *text)
{
	struct cursor c = cursor_at(body, event->layout.fixed_size, event->swap);
	uint64_t format = event->attr.read_format;
	uint64_t first = cursor_u64(&c); /* A group's size, or the one value. */
	bool is_group = format & READ_GROUP;

	buffer_add_text(text, "... sample_read:\n");
	if (format & READ_TIME_ENABLED)
		buffer_format(text, "...... time enabled %016" PRIx64 "\n", cursor_u64(&c));
	if (format & READ_TIME_RUNNING)
		buffer_format(text, "...... time running %016" PRIx64 "\n", cursor_u64(&c));
	if (is_group)
		buffer_format(text, ".... group nr %" PRIu64 "\n", first);
	for (uint64_t left = is_group ? first : 1; left && !c.overrun; left--) {
		uint64_t value = is_group ? cursor_u64(&c) : first;

		buffer_format(text, "..... id %016" PRIx64 ", value %016" PRIx64,
			      format & READ_ID ? cursor_u64(&c) : 0, value);
		if (format & READ_LOST)
			buffer_format(text, ", lost %" PRIu64, cursor_u64(&c));
		buffer_add_char(text, '\n');
	}
}
