/* A frame's text in `script`. That of a stack's frame is made once and copied from then on. */
#pragma once

#include "pipeline/batch.h"
#include "unwind/frame_cache.h"

struct frame_style {
	unsigned fields; /* Only those that concern a frame. */
	bool is_in_stack, inlines, full_source_path;
	bool kernel_path; /* Name the kernel and its modules by the files that were read. */
};

/* Each thread has its own. Texts are shared, so free all printers together. */
struct frame_printer {
	struct frame_cache *known_texts; /* The same for all printers. */
	bool may_quote;			 /* See batch_quote(). The rest starts zeroed. */
	struct arena texts;
	struct buffer scratch;
	uint64_t texts_made;
};

unsigned frame_style_fields(uint64_t script_fields);
void frame_prefetch_texts(struct frame_printer *printer, const struct step *steps, size_t count);
/* In a stack, each frame is a line, and more for inlined ones. Otherwise it adds to the line. */
void frame_print(struct frame_printer *printer, const struct frame_style *style,
		 const struct step *steps, size_t count, struct batch *batch);
/* The same for one frame, which is always copied. */
void frame_add_text(struct frame_printer *printer, const struct frame_style *style,
		    const struct step *step, struct buffer *text);
/* For lines of frames that last as long as the printers. */
void frame_print_kept(const struct frame_printer *printer, struct bytes text, struct batch *batch);
/* "name+0x10" or "[unknown]". */
void frame_print_symbol(const struct frame *frame, bool with_offset, struct buffer *text);
/*
 * " (path+0x10)"; offset may be NULL. A kernel module is "[name]", by which scripts tell kernel
 * frames.
 */
void frame_print_binary(const struct binary *binary, const uint64_t *offset, struct buffer *text);
void frame_printer_free(struct frame_printer *printer);
