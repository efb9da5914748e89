#include "text/sched/callers.h"

#include "model/sched/reader.h"
#include "unwind/frame_name.h"

#define ARROW " <- "

static bool is_scheduler(const struct frame *frame, const char *function)
{
	return frame->binary->identity.kind == BINARY_KERNEL && function &&
	       (string_equals(function, "schedule") || string_equals(function, "__schedule") ||
		string_equals(function, "preempt_schedule"));
}

/* Each of the frame's functions, after an arrow. */
static const char *make_text(struct caller_printer *printer, const struct frame *frame)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct frame_name name;

	frame_name_find(frame, printer->inlines ? NAME_INLINES : NAME_SYMBOL, &name);
	if (is_scheduler(frame, name.chain.frames[name.chain.count - 1].function))
		return "";
	for (size_t level = 0; level < name.chain.count; level++) {
		buffer_add_text(&text, ARROW);
		buffer_add_name(&text, name.chain.frames[level].function ?: "[unknown]");
		if (level + 1 < name.chain.count)
			buffer_add_text(&text, " (inlined)");
	}
	return arena_strdup(&printer->arena, buffer_string(&text));
}

void callers_print(struct caller_printer *printer, const struct batch *batch,
		   const struct entry *entry, struct buffer *text)
{
	size_t start = text->size;

	for (size_t i = 0; i < entry->depth; i++) {
		const struct frame *frame = batch_stack(batch, entry)[i].frame;
		const char **known = vector_reach(&printer->texts, frame->id);

		if (!*known)
			*known = make_text(printer, frame);
		if (**known)
			buffer_add_text(text, *known + (text->size == start ? strlen(ARROW) : 0));
	}
}

void caller_printer_free(struct caller_printer *printer)
{
	vector_free(&printer->texts);
	arena_free(&printer->arena);
}
