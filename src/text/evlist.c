#include "text/evlist.h"

#include <inttypes.h>

#include "perfdata/tracing_data.h"
#include "text/attr_fields.h"

void evlist_print_group(struct buffer *text, const struct recording_info *info,
			const struct event *leader)
{
	buffer_add_name(text, leader->group_name ? leader->group_name : "");
	for (size_t i = 0; i < leader->group_size; i++) {
		buffer_add_char(text, i ? ',' : '{');
		buffer_add_name(text, info->events.items[leader->index + i]->name);
	}
	buffer_add_char(text, '}');
}

static void print_trace_fields(struct buffer *text, const struct tracing_data *tracing,
			       const struct event *event)
{
	const struct tracepoint_format *format = tracing_data_find(tracing, event->attr.config);
	AUTO_BUFFER struct buffer fields = { 0 };

	if (event->attr.type != EVENT_TRACEPOINT) {
		buffer_add_text(text, "(not a tracepoint)");
		return;
	}
	if (format)
		tracepoint_format_add_fields(&fields, format);
	buffer_add_text(text, fields.size ? "trace_fields: " : "(no trace field)");
	buffer_add_name(text, buffer_string(&fields));
}

static void print_event(struct buffer *text, const struct recording_info *info,
			const struct event *event, enum evlist_detail detail)
{
	if (detail == EVLIST_GROUPS && event->group_size > 1)
		evlist_print_group(text, info, event);
	else
		buffer_add_name(text, event->name);
	if (detail == EVLIST_ATTRIBUTES) {
		buffer_add_text(text, ": ");
		attr_fields_print(text, info, event, ": ");
	} else if (detail == EVLIST_FREQUENCY) {
		buffer_format(text, ": sample_%s=%" PRIu64,
			      attr_has(&event->attr, ATTR_FREQUENCY) ? "freq" : "period",
			      event->attr.sample_period);
	}
}

void evlist_print(struct buffer *text, const struct recording_info *info, enum evlist_detail detail,
		  bool with_trace_fields)
{
	bool has_tracepoint = false, has_group = false;
	struct tracing_data tracing;

	tracing_data_parse(info->tracing_data, &tracing);
	vector_for_each(entry, &info->events) {
		const struct event *event = *entry;

		has_tracepoint |= event->attr.type == EVENT_TRACEPOINT;
		has_group |= event->leader != event;
		if (detail == EVLIST_GROUPS && event->leader != event)
			continue;
		print_event(text, info, event, detail);
		if (with_trace_fields && detail != EVLIST_GROUPS) {
			buffer_add_text(text, detail == EVLIST_NAMES ? ": " : ", ");
			print_trace_fields(text, &tracing, event);
		}
		buffer_add_char(text, '\n');
	}
	if (has_tracepoint && !with_trace_fields)
		buffer_add_text(
			text,
			"# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events\n");
	if (has_group && detail != EVLIST_GROUPS)
		buffer_add_text(text, "# Tip: use 'perf evlist -g' to show group information\n");
	tracing_data_free(&tracing);
}
