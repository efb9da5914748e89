/* A pack's frames, each with all that naming it gave when the pack was made. */
#pragma once

#include "base/buffer.h"
#include "locate/binary_set.h"
#include "unwind/frame.h"

enum frame_column {
	FRAME_STRINGS,
	FRAME_SYMBOLS,
	FRAME_NUMBERS, /* This and the next three have an item for each frame, by binary and offset.
			*/
	FRAME_OFFSETS,
	FRAME_NAMES,
	FRAME_CHAINS,
	FRAME_DECLARATIONS, /* Like the chains, it has an item for each function in one. */
	FRAME_TAIL_CALLS,   /* See tail_calls.h. */
	FRAME_COLUMNS,
};

/* Numbers frames in the order of their first use, which no race decides. Zeroed means empty. */
struct frame_numbers {
	VECTOR(const struct frame *) frames;
	VECTOR(uint32_t) by_id; /* 1 + the number, or 0. */
};

uint32_t frame_numbers_add(struct frame_numbers *numbers, const struct frame *frame);
void frame_numbers_free(struct frame_numbers *numbers);

static inline uint32_t frame_numbers_get(struct frame_numbers *numbers, const struct frame *frame)
{
	return frame->id < numbers->by_id.count && numbers->by_id.items[frame->id]
		       ? numbers->by_id.items[frame->id] - 1
		       : frame_numbers_add(numbers, frame);
}

/* Names them all, on this many threads. */
void frames_write(const struct frame_numbers *numbers, unsigned threads,
		  struct buffer columns[FRAME_COLUMNS]);

/* The frames that were read, and the memory of their names. Zeroed means empty. */
struct frame_list {
	struct frame **by_number;
	size_t count;
	struct packed_name *names;
	struct symbol *symbols;
	struct source_frame *chains;
};

struct packed_binaries;

/*
 * Adds the frames to the table, and hangs their names on their binaries. The names borrow the
 * section. Free *out even if this fails.
 */
bool frames_read(struct bytes section, struct packed_binaries *binaries, struct frame_table *table,
		 const char *path, struct frame_list *out, struct error *err);
void frame_list_free(struct frame_list *list);
