#include "present/key_label.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "present/memory_words.h"

#define THREAD_ID_WIDTH 7
/* The room that perf keeps in a column, whatever the labels need. */
#define ROOM_BESIDE_SYMBOL 22
#define ROOM_FOR_NO_BINARY 16
#define ROOM_FOR_TRANSACTION 32

static void add_text(struct buffer *label, const struct key_value *value)
{
	buffer_add_text(label, value->text);
}

static void add_number(struct buffer *label, const struct key_value *value)
{
	buffer_add_unsigned(label, value->number, 0, ' ');
}

static void add_signed(struct buffer *label, const struct key_value *value)
{
	buffer_add_signed(label, (int64_t)value->number, 0);
}

static void add_permille(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%.1f%%", (double)value->number / 10);
}

static void add_speed(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%-5.2f [%5.1f%%]", (double)(value->number >> 32) / 100,
		      (double)(uint32_t)value->number / 10);
}

static void add_address(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%-#18" PRIx64, value->number);
}

static void add_cpu(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%.3d", (int)value->number);
}

static void add_time(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%" PRIu64 ".%09" PRIu64, value->number / NANOSECONDS_PER_SECOND,
		      value->number % NANOSECONDS_PER_SECOND);
}

static void add_thread(struct buffer *label, const struct key_value *value)
{
	buffer_format(label, "%*d:%s", THREAD_ID_WIDTH, (int32_t)value->number, value->task->comm);
}

static void add_function_name(struct buffer *label, const struct key_value *value)
{
	const struct function *function = value->function;
	bool is_kernel = binary_kind_is_kernel(function->binary->kind) || function->is_kernel_stray;

	buffer_add_text(label, is_kernel ? "[k] " : "[.] ");
	if (function->name)
		buffer_add_text(label, function->name);
	else if (function->offset)
		buffer_format(label, "0x%016" PRIx64, function->offset);
	else
		buffer_add_text(label, "0000000000000000");
}

static void add_function(struct buffer *label, const struct key_value *value)
{
	add_function_name(label, value);
	if (value->function->is_inlined)
		buffer_add_text(label, INLINED_MARK);
}

static void add_function_offset(struct buffer *label, const struct key_value *value)
{
	add_function_name(label, value);
	buffer_add_text(label, "+0x");
	buffer_add_hex(label, value->number, 0);
}

static void add_source_line(struct buffer *label, const struct key_value *value)
{
	add_text(label, value);
	buffer_add_char(label, value->type == VALUE_SOURCE_LINE ? ':' : '+');
	add_number(label, value);
}

static void add_place(struct buffer *label, const struct key_value *value)
{
	const struct address_name *place = &value->place;
	uint64_t offset = (uint64_t)place->offset;

	buffer_format(label, "[%c] ", place->mark);
	if (place->symbol)
		buffer_add_text(label, place->symbol);
	else
		buffer_format(label, "%#.16" PRIx64, value->number);
	if (place->symbol && place->has_offset)
		buffer_format(label, "%c0x%" PRIx64, place->offset < 0 ? '-' : '+',
			      place->offset < 0 ? -offset : offset);
}

static void add_data_binary(struct buffer *label, const struct key_value *value)
{
	buffer_add_text(label, value->text ?: "[unknown]");
}

static void add_absence(struct buffer *label, const struct key_value *value)
{
	buffer_add_text(label, value->key->absent ?: "");
}

static const struct {
	void (*add)(struct buffer *label, const struct key_value *value);
	bool is_open_ended;
	size_t right_aligned_in; /* Columns. It holds for the key's VALUE_NONE too. */
	void (*add_words)(struct buffer *label, uint64_t number); /* In place of add. */
} value_forms[VALUE_TYPE_COUNT] = {
	[VALUE_NONE] = { .add = add_absence },
	[VALUE_TEXT] = { .add = add_text },
	[VALUE_NUMBER] = { .add = add_number },
	[VALUE_SIGNED] = { .add = add_signed },
	[VALUE_SIZE] = { add_number, .is_open_ended = true, .right_aligned_in = 11 },
	[VALUE_PERMILLE] = { .add = add_permille },
	[VALUE_SPEED] = { .add = add_speed },
	[VALUE_ADDRESS] = { add_address, .is_open_ended = true },
	[VALUE_CPU] = { .add = add_cpu },
	[VALUE_TIME] = { add_time, .is_open_ended = true },
	[VALUE_THREAD] = { .add = add_thread },
	[VALUE_FUNCTION] = { add_function, .is_open_ended = true },
	[VALUE_FUNCTION_NAME] = { add_function_name, .is_open_ended = true },
	[VALUE_FUNCTION_OFFSET] = { add_function_offset, .is_open_ended = true },
	[VALUE_SOURCE_FILE] = { add_text, .is_open_ended = true },
	[VALUE_SOURCE_LINE] = { add_source_line, .is_open_ended = true },
	[VALUE_UNKNOWN_LINE] = { add_source_line, .is_open_ended = true },
	[VALUE_NAMESPACE] = { add_text, .is_open_ended = true },
	[VALUE_SOCKET] = { add_cpu, .right_aligned_in = 6 },
	[VALUE_MAPPED_SIZE] = { add_number, .is_open_ended = true, .right_aligned_in = 8 },
	[VALUE_ACCESS_LEVEL] = { .add_words = access_add_level },
	[VALUE_ACCESS_SNOOP] = { .add_words = access_add_snoop },
	[VALUE_ACCESS_TLB] = { .add_words = access_add_tlb },
	[VALUE_ACCESS_LOCK] = { .add_words = access_add_lock, .is_open_ended = true },
	[VALUE_ACCESS_BLOCKING] = { .add_words = access_add_blocking, .is_open_ended = true },
	[VALUE_PLACE] = { add_place, .is_open_ended = true },
	[VALUE_CACHE_LINE] = { add_place, .is_open_ended = true },
	[VALUE_PHYSICAL_ADDRESS] = { .add = add_place },
	[VALUE_DATA_BINARY] = { .add = add_data_binary },
	[VALUE_PAGE_SIZE] = { .add_words = memory_add_page_size },
	[VALUE_TRANSACTION] = { .add_words = memory_add_transaction },
};

void key_add_label(struct buffer *label, const struct key_value *value,
		   const struct histogram_settings *settings)
{
	size_t start = label->size;

	if (value_forms[value->type].add_words)
		value_forms[value->type].add_words(label, value->number);
	else
		value_forms[value->type].add(label, value);
	if (value->type == VALUE_TIME && !settings->nanoseconds)
		label->size -= strlen("999"); /* What is left ends in microseconds. */
	buffer_align_right(label, start, value_forms[value->key->type].right_aligned_in);
}

struct column_title key_title(const struct sort_key *key)
{
	/* The colon of "Pid:Command" stands above those of the labels. */
	int indent =
		key->type == VALUE_THREAD ? THREAD_ID_WIDTH - (int)strcspn(key->title, ":") : 0;
	struct column_title title;

	snprintf(title.text, sizeof(title.text), "%*s%s", MAX(indent, 0), "", key->title);
	return title;
}

size_t key_label_room(const struct key_value *value)
{
	if (value->place.symbol)
		return strlen(value->place.symbol) + ROOM_BESIDE_SYMBOL +
		       (value->type == VALUE_CACHE_LINE);
	if (value->type == VALUE_DATA_BINARY && !value->text)
		return ROOM_FOR_NO_BINARY;
	return value->type == VALUE_TRANSACTION && value->number ? ROOM_FOR_TRANSACTION : 0;
}

bool key_is_open_ended(const struct sort_key *key)
{
	return value_forms[key->type].is_open_ended;
}

static void add_site_position(struct buffer *label, const struct site *site,
			      const struct histogram_settings *settings)
{
	struct key_value line = site_source_line(site, settings->full_source_path);

	if (line.type == VALUE_SOURCE_LINE)
		add_source_line(label, &line);
	else if (settings->site_key == SITE_SOURCE_LINE)
		buffer_add_text(label, "??:0");
	else
		buffer_format(label, "+%" PRIu64, site->location->symbol_offset);
}

const char *site_label(const struct site *site, const struct histogram_settings *settings,
		       struct buffer *scratch)
{
	const struct function *function = site->level->function;
	const char *mark = function->is_inlined				     ? INLINED_MARK
			   : level_is_tail_call(site->location, site->level) ? TAIL_CALL_MARK
									     : "";

	if (function->name && !*mark && settings->site_key == SITE_FUNCTION)
		return function->name;
	scratch->size = 0;
	if (!function->name) {
		buffer_add_text(scratch, site->location->run_time_address ? "0x" : "");
		buffer_add_hex(scratch, site->location->run_time_address, 0);
		return buffer_string(scratch);
	}
	buffer_add_text(scratch, function->name);
	if (settings->site_key != SITE_FUNCTION) {
		buffer_add_char(scratch, ' ');
		add_site_position(scratch, site, settings);
	}
	buffer_add_text(scratch, mark);
	return buffer_string(scratch);
}
