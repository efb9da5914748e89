/* Picks the method that can say how to unwind a frame. Any thread may ask. */
#pragma once

#include "unwind/frame.h"

struct row_source;

struct row_source *row_source_new(void);
void row_source_free(struct row_source *source);

/* False if no method knows. arch is the process's. */
bool row_source_find(struct row_source *source, const struct arch *arch, const struct frame *frame,
		     struct unwind_row *row);
/* For a leaf whose first row has led nowhere, as the table of hand-written assembly may. */
bool row_source_second_opinion(const struct arch *arch, const struct frame *leaf,
			       const struct unwind_row *first, struct unwind_row *row);
