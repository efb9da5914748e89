/*
 * Samples on their way from the pipeline to a user. A row is a struct stream_row, its steps and its
 * fields, in one piece that can be moved. Its names belong to the block that it is in.
 */
#pragma once

#include "api/frame.h"
#include "base/buffer.h"
#include "base/vector.h"

/* What costs time, and so is worked out only for the columns that need it. */
enum row_need {
	ROW_LEAF = 1 << 0,
	ROW_STACK = 1 << 1,
	ROW_LINES = 1 << 2,
	ROW_STACK_END = 1 << 3,
	ROW_FIELDS = 1 << 4,
	ROW_TIMESTAMP = 1 << 5,
	ROW_WAITS = 1 << 6,
	ROW_WAKER = 1 << 7,
};

#define ROW_ALIGNMENT 8

struct stream_row {
	struct reperf_sample sample; /* Without its two lists. */
	uint64_t weight;	     /* Roughly its bytes in a table. */
	uint32_t size;		     /* With all that follows. */
	uint32_t step_count;
	_Alignas(ROW_ALIGNMENT) const struct frame_copy *steps[];
};

struct row_field {
	struct reperf_field field; /* Without its pointers to the value. */
	uint32_t size;		   /* With the value. */
	bool is_text;
	_Alignas(ROW_ALIGNMENT) int64_t value[];
};

static inline size_t row_padded(size_t size)
{
	return (size + ROW_ALIGNMENT - 1) & ~(size_t)(ROW_ALIGNMENT - 1);
}

/* The field after this one, or with NULL the first, with its pointers set. NULL after the last. */
static inline struct reperf_field *row_next_field(struct stream_row *row,
						  struct reperf_field *field)
{
	char *next = field ? (char *)field + ((struct row_field *)field)->size
			   : (char *)row->steps + row_padded(row->step_count * sizeof(void *));
	struct row_field *stored = (struct row_field *)next;

	if (next == (char *)row + row->size)
		return NULL;
	if (stored->is_text)
		stored->field.text = (const char *)stored->value;
	else
		stored->field.numbers = stored->value;
	return &stored->field;
}

/* The names of one recording's rows. */
struct row_names {
	_Atomic size_t references;
	size_t count;
	struct arena arenas[]; /* By worker. */
};

/* Some rows, which may be of several small recordings. Zeroed means none. */
struct row_block {
	struct buffer rows;
	uint64_t weight;
	VECTOR(struct row_names *) names;
};

void row_block_free(struct row_block *block);

/* row is declared as a pointer to each row from that byte on. */
#define row_block_for_each(row, block, start) \
	for (struct stream_row *row = (struct stream_row *)((block)->rows.data + (start)); \
	     (char *)row < (block)->rows.data + (block)->rows.size; \
	     row = (struct stream_row *)((char *)row + row->size))
