/* A frame's text in `script`. That of a stack's frame is made once and copied from then on. */
#pragma once

#include "base/buffer.h"
#include "unwind/unwinder.h"

struct frame_style {
	unsigned fields; /* Only those that concern a frame. */
	bool is_in_stack, inlines, full_source_path;
};

/* Each thread has its own. Texts are shared, so free all printers together. Zeroed is ready. */
struct frame_printer {
	struct arena texts;
	struct buffer scratch;
	uint64_t texts_made;
};

unsigned frame_style_fields(unsigned script_fields);
void frame_prefetch_texts(const struct steps *steps);
/* In a stack, each frame is a line, and more for inlined ones. Otherwise it adds to the line. */
void frame_print(struct frame_printer *printer, const struct frame_style *style,
		 const struct step *steps, size_t count, struct buffer *text);
/* "name+0x10" or "[unknown]". */
void frame_print_symbol(const struct frame *frame, struct buffer *text);
/* Its path, but a kernel module is "[name]", by which scripts tell kernel frames. */
const char *frame_binary_label(const struct binary *binary);
void frame_printer_free(struct frame_printer *printer);
