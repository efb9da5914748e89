#include "text/tracepoint/tracepoint.h"

#include "text/tracepoint/guard.h"

struct tracepoint_printer {
	const struct recording_info *info;
	struct notes *notes;
	struct tep_handle *parser; /* NULL if there are no tracepoints. */
	struct tep_event **events; /* By the event's index; NULL where it has no usable format. */
	kernel_symbol_fn *find_symbol;
	void *symbol_context;
	bool is_raw;

	pthread_mutex_t lock;
	uint8_t *payload; /* Zero between calls. */
	struct trace_seq line;
};

/* Lines of: address : "text". A %s of such an address prints the text. */
static void register_kernel_strings(struct tep_handle *parser, struct bytes lines)
{
	AUTO_FREE char *copy = must_strndup(lines.size ? (const char *)lines.data : "", lines.size);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		char *text = strstr(line, " : \"");

		if (text && strlen(text) > strlen(" : \"\\n\""))
			tep_register_print_string(parser, text + strlen(" : "),
						  strtoull(line, NULL, 16));
	}
}

static void load_formats(struct tracepoint_printer *printer)
{
	const struct recording_info *info = printer->info;
	AUTO_FREE const struct tracepoint_format **formats =
		must_zalloc(info->events.count, sizeof(void *));
	struct tracing_data data;

	tracing_data_parse(info->tracing_data, &data);
	vector_for_each(event, &info->events) {
		if ((*event)->attr.type == EVENT_TRACEPOINT)
			formats[(*event)->index] = tracing_data_find(&data, (*event)->attr.config);
	}
	tracepoint_try_formats(&data, formats, info->events.count);
	printer->parser = tracepoint_parser_new(&data);
	register_kernel_strings(printer->parser, data.printk_formats);
	for (size_t i = 0; i < info->events.count; i++) {
		if (!formats[i])
			continue;
		printer->events[i] = tep_find_event(printer->parser, (int)formats[i]->id);
		if (!printer->events[i])
			printer->events[i] = tracepoint_parse(printer->parser, formats[i]);
	}
	tracing_data_free(&data);
}

struct tracepoint_printer *tracepoint_printer_new(const struct recording_info *info,
						  struct notes *notes)
{
	struct tracepoint_printer *printer = NEW(struct tracepoint_printer);

	printer->info = info;
	printer->notes = notes;
	printer->events = must_zalloc(info->events.count, sizeof(void *));
	if (info->tracing_data.size) {
		printer->payload = must_zalloc(1, PAYLOAD_ROOM);
		trace_seq_init(&printer->line);
		load_formats(printer);
	}
	return printer;
}

void tracepoint_printer_free(struct tracepoint_printer *printer)
{
	if (!printer)
		return;
	if (printer->parser) {
		trace_seq_destroy(&printer->line);
		tep_free(printer->parser);
	}
	free(printer->payload);
	free(printer->events);
	free(printer);
}

static char *resolve_function(void *context, unsigned long long *address, char **module)
{
	const struct tracepoint_printer *printer = context;
	uint64_t start = *address;
	const char *name = printer->find_symbol(printer->symbol_context, *address, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

void tracepoint_printer_set_resolver(struct tracepoint_printer *printer, kernel_symbol_fn *find,
				     void *context)
{
	printer->find_symbol = find;
	printer->symbol_context = context;
	if (printer->parser)
		tep_set_function_resolver(printer->parser, resolve_function, printer);
}

void tracepoint_printer_set_raw(struct tracepoint_printer *printer, bool is_raw)
{
	printer->is_raw = is_raw;
}

/* With a field, only that. */
static bool print_payload(struct tracepoint_printer *printer, struct tep_event *event,
			  struct tep_format_field *field, struct bytes raw, struct buffer *text)
{
	struct tep_record record = { .data = printer->payload, .size = (int)raw.size };
	struct trace_seq *line = &printer->line;
	bool fits;

	memcpy(printer->payload, raw.data, raw.size);
	fits = tracepoint_payload_fits(event, &record);
	if (fits) {
		trace_seq_reset(line);
		if (field)
			tep_print_field_content(line, record.data, record.size, field);
		else if (printer->is_raw)
			tep_record_print_fields(line, &record, event);
		else
			tep_print_event(printer->parser, line, &record, "%s", TEP_PRINT_INFO);
		while (line->len && line->buffer[line->len - 1] == '\n')
			line->len--;
		trace_seq_terminate(line);
		buffer_add_name(text, line->buffer);
	}
	memset(printer->payload, 0, raw.size);
	return fits;
}

void tracepoint_print(struct tracepoint_printer *printer, const struct record *record,
		      const struct sample *sample, struct buffer *text)
{
	struct tep_event *event = printer->events[record->event->index];
	bool is_printed;

	/* A group's members come with their leader's payload. */
	if (record->event->attr.type != EVENT_TRACEPOINT || !sample->raw.size ||
	    record->sample.writer != record->event)
		return;
	if (!event) {
		notes_add(
			printer->notes,
			"%s has no usable format for the tracepoint %s, so its fields are not shown; record it again for them",
			printer->info->path, record->event->name);
		return;
	}
	pthread_mutex_lock(&printer->lock);
	is_printed = print_payload(printer, event, NULL, sample->raw, text);
	pthread_mutex_unlock(&printer->lock);
	if (!is_printed)
		buffer_add_text(text, "[payload does not match its format]");
}

void tracepoint_print_field(struct tracepoint_printer *printer, const struct record *record,
			    const struct sample *sample, const char *name, struct buffer *text)
{
	struct tep_event *event = printer->events[record->event->index];
	struct tep_format_field *field = event ? tep_find_any_field(event, name) : NULL;

	if (!field || !sample->raw.size || record->sample.writer != record->event)
		return;
	pthread_mutex_lock(&printer->lock);
	print_payload(printer, event, field, sample->raw, text);
	pthread_mutex_unlock(&printer->lock);
}

struct value_names tracepoint_value_names(const struct tracepoint_printer *printer,
					  const struct event *event)
{
	const struct tep_event *parsed = printer->events[event->index];

	return parsed ? value_names_of(parsed) : (struct value_names){ 0 };
}
