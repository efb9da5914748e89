#include "text/tracepoint/session.h"

#include "locate/binary_set.h"

/* It is called for a sample, so the kernel has its binary by now. */
static const char *find_kernel_function(void *binaries, uint64_t address, uint64_t *start)
{
	struct binary *kernel = binary_set_kernel(binaries);
	const struct symbol *symbol = NULL;
	uint64_t in_binary;

	if (binary_address(kernel, address, &in_binary))
		symbol = symtab_find(binary_symbols(kernel), in_binary);
	if (!symbol)
		return NULL;
	*start = address - (in_binary - symbol->start);
	return symbol->name;
}

struct tracepoint_printer *tracepoint_printer_of(struct session *session)
{
	struct tracepoint_printer *printer = tracepoint_printer_new(session->info, session->notes);

	tracepoint_printer_set_resolver(printer, find_kernel_function, session->binaries);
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
	tracepoint_print(question->state, &question->entry->record, &question->entry->sample, text);
}

const struct dimension dimension_payload = { DIMENSION_PAYLOAD, .text = read_payload,
					     .open = open_printer, .close = close_printer };
