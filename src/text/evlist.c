#include "text/evlist.h"

#include <inttypes.h>

#include "perfdata/payload.h"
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

static void print_trace_fields(struct buffer *text, const struct payload_layout *layout,
			       const struct event *event)
{
	if (event->attr.type != EVENT_TRACEPOINT) {
		buffer_add_text(text, "(not a tracepoint)");
	} else if (!layout || layout->common_count == layout->field_count) {
		buffer_add_text(text, "(no trace field)");
	} else {
		for (size_t i = layout->common_count; i < layout->field_count; i++) {
			buffer_add_text(text, i == layout->common_count ? "trace_fields: " : ",");
			buffer_add_name(text, layout->fields[i].name);
		}
	}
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
	struct payload_layouts *layouts = payload_layouts_new(info);

	vector_for_each(entry, &info->events) {
		const struct event *event = *entry;

		has_tracepoint |= event->attr.type == EVENT_TRACEPOINT;
		has_group |= event->leader != event;
		if (detail == EVLIST_GROUPS && event->leader != event)
			continue;
		print_event(text, info, event, detail);
		if (with_trace_fields && detail != EVLIST_GROUPS) {
			buffer_add_text(text, detail == EVLIST_NAMES ? ": " : ", ");
			print_trace_fields(text, payload_layout_of(layouts, event), event);
		}
		buffer_add_char(text, '\n');
	}
	if (has_tracepoint && !with_trace_fields)
		buffer_add_text(
			text,
			"# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events\n");
	if (has_group && detail != EVLIST_GROUPS)
		buffer_add_text(text, "# Tip: use 'perf evlist -g' to show group information\n");
	payload_layouts_free(layouts);
}
