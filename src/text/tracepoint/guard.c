#include "text/tracepoint/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_FORMAT_SIZE ((size_t)1 << 20)
#define MAX_FAILED_TRIALS 4
#define TRIAL_SECONDS 2

struct tep_handle *tracepoint_parser_new(const struct tracing_data *data)
{
	struct tep_handle *parser = tep_alloc();

	if (!parser)
		on_out_of_memory();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(parser, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(parser, needs_swap(true) ? TEP_LITTLE_ENDIAN : TEP_BIG_ENDIAN);
	tep_set_long_size(parser, data->long_size == sizeof(uint32_t) ? sizeof(uint32_t)
								      : sizeof(uint64_t));
	return parser;
}

struct tep_event *tracepoint_parse(struct tep_handle *parser,
				   const struct tracepoint_format *format)
{
	struct tep_event *event = NULL;

	/* It refuses only broken fields. With a print format that it cannot read, it lists them. */
	if (format->text.size <= MAX_FORMAT_SIZE)
		tep_parse_format(parser, &event, (const char *)format->text.data, format->text.size,
				 format->system);
	return event;
}

/* Prints a payload that is zero but for its type, which also finds a division by a field. */
static void try_format(const struct tracing_data *data, const struct tracepoint_format *format)
{
	struct tep_handle *parser = tracepoint_parser_new(data);
	struct tep_event *event = tracepoint_parse(parser, format);
	AUTO_FREE uint8_t *payload = must_zalloc(1, PAYLOAD_ROOM);
	struct tep_record record = { .data = payload, .size = UINT16_MAX };
	struct trace_seq text;

	payload[data->big_endian] = (uint8_t)format->id;
	payload[!data->big_endian] = (uint8_t)(format->id >> 8);
	trace_seq_init(&text);
	if (event && tracepoint_payload_fits(event, &record))
		tep_print_event(parser, &text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_destroy(&text);
	tep_free(parser);
}

/* Writes a byte for each format that it survives. */
_Noreturn static void run_trials(const struct tracing_data *data,
				 const struct tracepoint_format **formats, size_t count,
				 int progress)
{
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	for (size_t i = 0; i < count; i++) {
		alarm(TRIAL_SECONDS);
		if (formats[i])
			try_format(data, formats[i]);
		if (write(progress, "", 1) != 1)
			break;
	}
	_exit(0);
}

static size_t count_survivors(const struct tracing_data *data,
			      const struct tracepoint_format **formats, size_t count)
{
	size_t survivors = 0;
	int ends[2];
	pid_t child;
	char byte;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return 0;
	child = fork();
	if (child == 0)
		run_trials(data, formats, count, ends[1]);
	close(ends[1]);
	while (TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1)
		survivors++;
	close(ends[0]);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return survivors;
}

void tracepoint_try_formats(const struct tracing_data *data,
			    const struct tracepoint_format **formats, size_t count)
{
	for (size_t done = 0, failures = 0; done < count; failures++) {
		if (failures < MAX_FAILED_TRIALS)
			done += count_survivors(data, formats + done, count - done);
		if (done < count)
			formats[done++] = NULL;
	}
}

static bool field_fits(struct tep_format_field *field, const struct tep_record *record)
{
	unsigned long long place, start;

	if (field->offset < 0 || field->size < 0 || field->size > record->size - field->offset)
		return false;
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
		return true;
	if (tep_read_number_field(field, record->data, &place) != 0)
		return false;
	start = place & UINT16_MAX;
	if (field->flags & TEP_FIELD_IS_RELATIVE)
		start += (unsigned)(field->offset + field->size);
	return start + (place >> 16) <= (unsigned)record->size;
}

static bool fields_fit(struct tep_format_field *field, const struct tep_record *record)
{
	while (field && field_fits(field, record))
		field = field->next;
	return !field;
}

/* A count or an index that comes straight from a field must be within the payload's size. */
static bool count_fits(struct tep_event *event, const struct tep_print_arg *count,
		       const struct tep_record *record)
{
	struct tep_format_field *field;
	unsigned long long value;

	while (count && count->type == TEP_PRINT_TYPE)
		count = count->typecast.item;
	if (!count || count->type != TEP_PRINT_FIELD)
		return true;
	field = tep_find_any_field(event, count->field.name);
	return field && tep_read_number_field(field, record->data, &value) == 0 &&
	       value <= (unsigned)record->size;
}

static bool argument_fits(struct tep_event *event, const struct tep_print_arg *arg,
			  const struct tep_record *record)
{
	if (!arg)
		return true;
	switch (arg->type) {
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return count_fits(event, arg->hex.size, record);
	case TEP_PRINT_INT_ARRAY:
		return count_fits(event, arg->int_array.count, record);
	case TEP_PRINT_TYPE:
		return argument_fits(event, arg->typecast.item, record);
	case TEP_PRINT_OP:
		if (arg->op.op && arg->op.op[0] == '[' && !count_fits(event, arg->op.right, record))
			return false;
		return argument_fits(event, arg->op.left, record) &&
		       argument_fits(event, arg->op.right, record);
	default:
		return true;
	}
}

bool tracepoint_payload_fits(struct tep_event *event, struct tep_record *record)
{
	const struct tep_print_arg *arg = event->print_fmt.args;

	if (!fields_fit(event->format.common_fields, record) ||
	    !fields_fit(event->format.fields, record) ||
	    tep_find_event_by_record(event->tep, record) != event)
		return false;
	if (event->flags & TEP_EVENT_FL_FAILED)
		return true;
	while (arg && argument_fits(event, arg, record))
		arg = arg->next;
	return !arg;
}
