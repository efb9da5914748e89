#include "text/tracepoint/session.h"

#include "locate/binary_set.h"
#include "unwind/frame_name.h"

/* It is called for a sample, so the kernel has its binary by now. */
static const char *find_kernel_function(void *binaries, uint64_t address, uint64_t *start)
{
	struct frame frame = { binary_set_kernel(binaries), address, .kind = FRAME_EXACT };
	struct frame_name name;

	frame_name_find_mangled(&frame, NAME_SYMBOL, &name);
	*start = address - name.symbol_offset;
	return name.chain.frames[0].function;
}

struct tracepoint_printer *tracepoint_printer_of(struct session *session)
{
	struct tracepoint_printer *printer = tracepoint_printer_new(session->info, session->notes);

	tracepoint_printer_set_resolver(printer, find_kernel_function, session->binaries);
	tracepoint_printer_set_raw(printer, session->options.prints_raw_payloads);
	return printer;
}

static void *open_printer(struct session *session)
{
	return tracepoint_printer_of(session);
}

static void close_printer(void *printer)
{
	tracepoint_printer_free(printer);
}

static void read_payload(const struct sample_question *question, struct buffer *text)
{
	if (!question->entry->record.event->is_thread_time)
		tracepoint_print(question->state, &question->entry->record,
				 &question->entry->sample, text);
}

const struct dimension dimension_payload = { DIMENSION_PAYLOAD, .text = read_payload,
					     .open = open_printer, .close = close_printer };
