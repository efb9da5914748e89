#include "text/sched/callers.h"

#include "model/sched/reader.h"
#include "profile/profile.h"
#include "unwind/frame_name.h"

#define ARROW " <- "

static bool is_scheduler(const struct frame *frame, const char *function)
{
	return frame->binary->identity.kind == BINARY_KERNEL && function &&
	       (string_equals(function, "schedule") || string_equals(function, "__schedule") ||
		string_equals(function, "preempt_schedule"));
}

/* Each of the frame's functions, after an arrow. */
static struct bytes make_text(struct caller_printer *printer, const struct frame *frame)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct frame_name name;

	frame_name_find(frame, printer->inlines ? NAME_FUNCTIONS : NAME_SYMBOL, &name);
	if (is_scheduler(frame, name.chain.frames[name.chain.count - 1].function))
		return (struct bytes){ (const uint8_t *)"", 0 };
	for (size_t level = 0; level < name.chain.count; level++) {
		buffer_add_text(&text, ARROW);
		buffer_add_name(&text, name.chain.frames[level].function ?: "[unknown]");
		if (level + 1 < name.chain.count)
			buffer_add_text(&text, " (inlined)");
		else if (frame_is_tail_call(frame))
			buffer_add_text(&text, TAIL_CALL_MARK);
	}
	return (struct bytes){ arena_copy(&printer->arena, text.data, text.size), text.size };
}

void callers_print(struct caller_printer *printer, const struct batch *batch,
		   const struct entry *entry, struct buffer *text)
{
	size_t start = text->size;

	for (size_t i = 0; i < entry->depth; i++) {
		const struct frame *frame = batch_stack(batch, entry)[i].frame;
		struct bytes *known = vector_reach(&printer->texts, frame->id);
		size_t skipped = text->size == start ? strlen(ARROW) : 0;

		if (!known->data)
			*known = make_text(printer, frame);
		if (known->size)
			buffer_add(text, known->data + skipped, known->size - skipped);
	}
}

void caller_printer_free(struct caller_printer *printer)
{
	vector_free(&printer->texts);
	arena_free(&printer->arena);
}
