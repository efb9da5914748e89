#include "text/tracepoint/tracepoint.h"

#include "base/strings.h"
#include "base/utf8.h"
#include "text/tracepoint/guard.h"

struct tracepoint_printer {
	const struct recording_info *info;
	struct notes *notes;
	struct tep_handle *parser; /* NULL if there are no tracepoints. */
	struct tep_event **events; /* By the event's index; NULL where it has no usable format. */
	struct payload_layouts *layouts;
	const struct printout **printouts; /* Likewise; NULL where the format does not compile. */
	struct kernel_names names;
	struct arena arena;
	bool is_raw;

	pthread_mutex_t lock;
	uint8_t *payload; /* Zero between calls. */
	struct trace_seq line;
};

static void cut_ending(char *text, const char *ending)
{
	if (string_ends_with(text, ending))
		text[strlen(text) - strlen(ending)] = 0;
}

/* Lines of: address : "text". A %s of such an address prints the text. */
static void register_kernel_strings(struct tracepoint_printer *printer, struct bytes lines)
{
	char *rest = arena_strndup(&printer->arena, lines.size ? (const char *)lines.data : "",
				   lines.size);

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *text = strstr(line, " : \"");
		uint64_t address = strtoull(line, NULL, 16);

		if (!text || strlen(text) <= strlen(" : \"\\n\""))
			continue;
		tep_register_print_string(printer->parser, text + strlen(" : "), address);
		text += strlen(" : \"");
		cut_ending(text, "\"");
		cut_ending(text, "\\n");
		if (!table_get(&printer->names.strings, address))
			table_put(&printer->names.strings, address, text);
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
	printer->layouts = payload_layouts_new(info);
	register_kernel_strings(printer, data.printk_formats);
	for (size_t i = 0; i < info->events.count; i++) {
		if (!formats[i])
			continue;
		printer->events[i] = tep_find_event(printer->parser, (int)formats[i]->id);
		if (!printer->events[i])
			printer->events[i] = tracepoint_parse(printer->parser, formats[i]);
		if (printer->events[i])
			printer->printouts[i] = printout_compile(
				printer->events[i],
				payload_layout_of(printer->layouts, info->events.items[i]),
				&printer->arena);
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
	printer->printouts = must_zalloc(info->events.count, sizeof(void *));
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
	payload_layouts_free(printer->layouts);
	table_free(&printer->names.strings);
	arena_free(&printer->arena);
	free(printer->printouts);
	free(printer->payload);
	free(printer->events);
	free(printer);
}

static char *resolve_function(void *context, unsigned long long *address, char **module)
{
	const struct tracepoint_printer *printer = context;
	uint64_t start = *address;
	const char *name =
		printer->names.find_symbol(printer->names.symbol_context, *address, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

void tracepoint_printer_set_resolver(struct tracepoint_printer *printer, kernel_symbol_fn *find,
				     void *context)
{
	printer->names.find_symbol = find;
	printer->names.symbol_context = context;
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

static bool print_compiled(const struct tracepoint_printer *printer, const struct event *event,
			   struct bytes raw, struct buffer *text)
{
	const struct printout *printout = printer->printouts[event->index];
	size_t start = text->size;

	if (!printout || printer->is_raw || !printout_run(printout, raw, &printer->names, text))
		return false;
	while (text->size > start && text->data[text->size - 1] == '\n')
		text->size--;
	start += utf8_printable_prefix(buffer_string(text) + start);
	if (start < text->size) {
		AUTO_FREE char *rest = must_strdup(text->data + start);

		text->size = start;
		buffer_add_name(text, rest);
	}
	return true;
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
	if (print_compiled(printer, record->event, sample->raw, text))
		return;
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
