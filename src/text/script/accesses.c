#include "text/script/accesses.h"

#include <inttypes.h>

#include "pipeline/pipeline.h"
#include "present/memory_words.h"
#include "unwind/frame_name.h"

struct access_printer {
	const struct access_format *format;
	struct output *out;
};

static void format_access(void *context, struct batch *batch, const struct entry *entry,
			  unsigned worker __attribute__((unused)))
{
	const struct access_format *format = ((const struct access_printer *)context)->format;
	const struct binary *binary = entry->leaf.frame->binary;
	const struct sample *sample = &entry->sample;
	const char *gap = format->separator;
	struct buffer *text = &batch->output;
	struct frame_name name;

	frame_name_find(entry->leaf.frame, NAME_SYMBOL, &name);
	if (format->hides_unnamed && !name.chain.frames[0].function)
		return;
	buffer_format(text, "%d%s%d%s0x%" PRIx64 "%s0x%" PRIx64 "%s", entry->record.pid, gap,
		      entry->record.tid, gap, sample->ip, gap, sample->address, gap);
	if (format->has_physical_address)
		buffer_format(text, "0x%016" PRIx64 "%s", sample->physical_address, gap);
	if (format->has_page_size) {
		memory_add_page_size(text, sample->data_page_size);
		buffer_add_text(text, gap);
	}
	buffer_format(text, "%" PRIu64 "%s0x%" PRIx64 "%s", sample->weight, gap,
		      sample->data_source, gap);
	buffer_add_name(text, binary == binary->set->unknown ? "???" : binary->identity.path);
	buffer_add_char(text, ':');
	buffer_add_name(text, name.chain.frames[0].function ?: "???");
	buffer_add_char(text, '\n');
}

static bool write_text(void *context, const struct buffer *text)
{
	struct output *out = ((const struct access_printer *)context)->out;

	output_write(out, text->data, text->size);
	return !out->write_errno;
}

void accesses_print(struct session *session, const struct access_format *format, struct output *out)
{
	struct access_printer printer = { format, out };

	buffer_format(&out->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		      format->has_physical_address ? "PHYS ADDR, " : "",
		      format->has_page_size ? "DATA PAGE SIZE, " : "");
	pipeline_run(session, &(struct consumer){ .demand = { .symbols = true },
						  .context = &printer,
						  .format = format_access,
						  .write = write_text });
}
