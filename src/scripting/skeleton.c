#include "scripting/skeleton.h"

#include <ctype.h>

#include "perfdata/payload.h"
#include "text/tracepoint/session.h"

#define OPENING \
	"# Run this with `reperf script -s perf-script.py`, or with perf.\n" \
	"# A handler is faster without its last argument, perf_sample_dict.\n" \
	"import os\n" \
	"import sys\n" \
	"\n" \
	"sys.path.append(os.environ[\"PERF_EXEC_PATH\"] + " \
	"\"/scripts/python/Perf-Trace-Util/lib/Perf/Trace\")\n" \
	"\n" \
	"from Core import *\n" \
	"from perf_trace_context import *\n" \
	"\n\n" \
	"def trace_begin():\n" \
	"    print(\"in trace_begin\")\n" \
	"\n\n" \
	"def trace_end():\n" \
	"    print(\"in trace_end\")\n" \
	"\n\n" \
	"def show(name, sample, fields):\n" \
	"    facts = sample[\"sample\"]\n" \
	"    print(sample[\"comm\"], facts[\"tid\"], facts[\"time\"], name,\n" \
	"          *(f\"{field}={value}\" for field, value in fields.items()))\n" \
	"    for frame in sample[\"callchain\"]:\n" \
	"        print(f\"\\t{frame['ip']:16x}\", frame[\"sym\"][\"name\"] if \"sym\" in frame " \
	"else \"[unknown]\")\n" \
	"\n\n" \
	"def process_event(sample):\n" \
	"    \"\"\"A sample that is not of a tracepoint.\"\"\"\n" \
	"    show(sample[\"ev_name\"], sample, {\"period\": sample[\"sample\"][\"period\"], \"symbol\": " \
	"sample.get(\"symbol\")})\n" \
	"\n\n" \
	"def trace_unhandled(event_name, context, event_fields_dict, perf_sample_dict):\n" \
	"    \"\"\"A tracepoint that has no handler of its own.\"\"\"\n" \
	"    show(event_name, perf_sample_dict, event_fields_dict)\n"

#define FIRST_PARAMETERS \
	"event_name, context, common_cpu, common_secs, common_nsecs, common_pid, common_comm, " \
	"common_callchain,"

/* Python's keywords, and the names that a handler uses itself. */
#define TAKEN_NAMES \
	" False None True and as assert async await break class continue def del elif else " \
	"except finally for from global if import in is lambda nonlocal not or pass raise " \
	"return try while with yield event_name context common_cpu common_secs common_nsecs " \
	"common_pid common_comm common_callchain perf_sample_dict show flag_str symbol_str "

/* Only such names of a recording go into the script, so none of them can be code. */
static bool is_identifier(const char *name)
{
	for (const char *c = name; *c; c++) {
		if (!isascii(*c) || !(isalnum(*c) || *c == '_'))
			return false;
	}
	return *name && !isdigit(*name);
}

static bool can_be_written(const char *function, const struct payload_layout *layout)
{
	for (size_t i = layout->common_count; i < layout->field_count; i++) {
		if (!is_identifier(layout->fields[i].name))
			return false;
	}
	return is_identifier(function);
}

static void add_parameter(struct buffer *text, const char *field)
{
	AUTO_FREE char *enclosed = must_format(" %s ", field);

	buffer_format(text, "%s%s", field, strstr(TAKEN_NAMES, enclosed) ? "_" : "");
}

/* The function that turns the field's numbers into words; NULL if the format has none. */
static const char *namer_of(const struct value_names *names, const char *field)
{
	vector_for_each(name, &names->all) {
		if (!name->text && string_equals(name->field, field))
			return name->is_flag ? "flag_str" : "symbol_str";
	}
	return NULL;
}

static void add_handler(struct buffer *text, const char *function,
			const struct payload_layout *layout, const struct value_names *names)
{
	buffer_format(text, "\n\ndef %s(\n        " FIRST_PARAMETERS "\n        ", function);
	for (size_t i = layout->common_count; i < layout->field_count; i++) {
		add_parameter(text, layout->fields[i].name);
		buffer_add_text(text, ", ");
	}
	buffer_add_text(text, "perf_sample_dict):\n    show(event_name, perf_sample_dict, {\n");
	for (size_t i = layout->common_count; i < layout->field_count; i++) {
		const char *field = layout->fields[i].name, *namer = namer_of(names, field);

		buffer_format(text, "        \"%s\": ", field);
		if (namer)
			buffer_format(text, "%s(event_name, \"%s\", ", namer, field);
		add_parameter(text, field);
		buffer_add_text(text, namer ? "),\n" : ",\n");
	}
	buffer_add_text(text, "    })\n");
}

void skeleton_write(struct session *session, struct buffer *text)
{
	struct payload_layouts *layouts = payload_layouts_new(session->info);
	struct tracepoint_printer *printer = tracepoint_printer_of(session);
	struct string_set written = { 0 };

	buffer_add_text(text, OPENING);
	vector_for_each(event, &session->info->events) {
		const struct payload_layout *layout = payload_layout_of(layouts, *event);
		AUTO_FREE char *function =
			layout ? must_format("%s__%s", layout->system, layout->name) : NULL;
		struct value_names names;

		if (!layout || !can_be_written(function, layout) ||
		    string_set_has(&written, function))
			continue;
		names = tracepoint_value_names(printer, *event);
		add_handler(text, string_set_add(&written, function), layout, &names);
		vector_free(&names.all);
	}
	string_set_free(&written);
	tracepoint_printer_free(printer);
	payload_layouts_free(layouts);
}
