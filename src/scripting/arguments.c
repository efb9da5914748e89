#include "scripting/arguments.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/utf8.h"

/* Whether the bytes before the first NUL are UTF-8, with no control character but white space. */
static bool is_text(struct bytes value, struct buffer *scratch)
{
	const char *rest;

	scratch->size = 0;
	buffer_add(scratch, value.data, value.size);
	for (rest = buffer_string(scratch); *(rest += utf8_printable_prefix(rest)); rest++) {
		if (!isspace((unsigned char)*rest))
			return false;
	}
	return true;
}

/* Scripts take the elements apart with the struct module, which expects this machine's order. */
static void push_array(struct pickler *pickler, const struct payload_field *field,
		       struct bytes value, bool swap, struct buffer *scratch)
{
	size_t last = field->element_size - 1U;

	if (!swap || value.size % field->element_size) {
		pickle_bytearray(pickler, value);
		return;
	}
	scratch->size = 0;
	for (size_t i = 0; i < value.size; i++)
		buffer_add_char(scratch, (char)value.data[i ^ last]);
	pickle_bytearray(pickler, (struct bytes){ (const uint8_t *)scratch->data, value.size });
}

/* perf passes an array of bytes as a string until it first holds something else. */
static bool passes_as_text(struct tracepoint_arguments *arguments, size_t index, struct bytes value)
{
	const struct payload_field *field = &arguments->layout->fields[index];

	if (field->type == PAYLOAD_TEXT)
		return is_text(value, &arguments->scratch);
	arguments->is_binary[index] = arguments->is_binary[index] || field->element_size > 1 ||
				      !value.size || value.data[value.size - 1] ||
				      !is_text(value, &arguments->scratch);
	return !arguments->is_binary[index];
}

static void push_field(struct tracepoint_arguments *arguments, struct pickler *pickler,
		       size_t index, struct cursor payload)
{
	const struct payload_field *field = &arguments->layout->fields[index];
	struct bytes value;

	if (field->type == PAYLOAD_NUMBER) {
		uint64_t number = payload_number(&payload, field);

		/* perf extends no sign, and scripts are written for that: an int of -1 is 2**32
		 * - 1. */
		if (field->size < sizeof(number))
			pickle_unsigned(pickler, number & ((UINT64_C(1) << 8 * field->size) - 1));
		else if (field->is_signed)
			pickle_signed(pickler, (int64_t)number);
		else
			pickle_unsigned(pickler, number);
		return;
	}
	value = payload_bytes(&payload, field);
	if (passes_as_text(arguments, index, value))
		pickle_text(pickler, (const char *)value.data, payload_text(&payload, field).size);
	else
		push_array(pickler, field, value, payload.swap, &arguments->scratch);
}

static struct pickler *labelled(const struct tracepoint_arguments *arguments,
				struct pickler *pickler, const char *key)
{
	return arguments->is_for_unhandled ? pickle_key(pickler, key) : pickler;
}

void tracepoint_arguments_push(struct tracepoint_arguments *arguments, struct pickler *pickler,
			       const struct entry *entry, struct cursor payload,
			       const void *callchain_key)
{
	const struct payload_layout *layout = arguments->layout;
	const struct record *record = &entry->record;

	if (!arguments->is_binary) {
		arguments->is_binary = must_zalloc(layout->field_count, sizeof(bool));
		arguments->pid = payload_find_field(layout, "common_pid");
	}
	if (arguments->is_for_unhandled)
		pickle_do(pickler, PICKLE_MARK);
	pickle_signed(labelled(arguments, pickler, "common_cpu"), (int32_t)record->cpu);
	pickle_unsigned(labelled(arguments, pickler, "common_s"),
			record->time / NANOSECONDS_PER_SECOND);
	pickle_unsigned(labelled(arguments, pickler, "common_ns"),
			record->time % NANOSECONDS_PER_SECOND);
	pickle_signed(labelled(arguments, pickler, "common_pid"),
		      (int32_t)payload_number(&payload, arguments->pid));
	pickle_lasting_name(labelled(arguments, pickler, "common_comm"), entry->task->comm);
	if (!pickle_recall(labelled(arguments, pickler, "common_callchain"), callchain_key))
		pickle_do(pickler, PICKLE_EMPTY_LIST);
	for (size_t i = layout->common_count; i < layout->field_count; i++)
		push_field(arguments, labelled(arguments, pickler, layout->fields[i].name), i,
			   payload);
	if (arguments->is_for_unhandled)
		pickle_do(pickler, PICKLE_DICT);
}

void tracepoint_arguments_free(struct tracepoint_arguments *arguments)
{
	free(arguments->is_binary);
	buffer_free(&arguments->scratch);
}
