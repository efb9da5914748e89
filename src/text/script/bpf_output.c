#include "text/script/bpf_output.h"

#include "perfdata/attr.h"

#define BYTES_PER_LINE 8
#define TITLE_WIDTH 17

bool event_has_bpf_output(const struct event *event)
{
	return event->attr.type == EVENT_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT &&
	       (event->attr.sample_type & SAMPLE_RAW) && !event->is_off_cpu;
}

static bool is_printable(uint8_t byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Printable characters, then one NUL or more. */
static bool is_string(struct bytes data)
{
	size_t at = 0;

	while (at < data.size && is_printable(data.data[at]))
		at++;
	if (at == data.size)
		return false;
	while (at < data.size && !data.data[at])
		at++;
	return at == data.size;
}

void script_print_bpf_output(struct bytes data, struct buffer *text)
{
	buffer_add_char(text, '\n');
	for (size_t start = 0; start < data.size; start += BYTES_PER_LINE) {
		struct bytes line = bytes_slice(data, start, BYTES_PER_LINE);
		size_t missing = BYTES_PER_LINE - line.size;

		buffer_format(text, "%*s %04zx:", TITLE_WIDTH, start ? "" : "BPF output:", start);
		for (size_t i = 0; i < line.size; i++)
			buffer_format(text, " %02x", line.data[i]);
		buffer_add_repeated(text, ' ', 3 * missing + 2);
		for (size_t i = 0; i < line.size; i++)
			buffer_add_char(text,
					is_printable(line.data[i]) ? (char)line.data[i] : '.');
		buffer_add_repeated(text, ' ', missing);
		buffer_add_char(text, '\n');
	}
	if (is_string(data))
		buffer_format(text, "%*s \"%s\"\n", TITLE_WIDTH,
			      "BPF string:", (const char *)data.data);
}
