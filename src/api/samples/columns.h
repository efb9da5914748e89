/* The columns of the table of samples. Each is one row of the table in columns.c. */
#pragma once

#include "api/samples/arrow.h"
#include "api/samples/row.h"
#include "base/error.h"

/* Zeroed means none. */
struct column_choice {
	VECTOR(const struct sample_column *) columns;
	VECTOR(struct arrow_type) types;
	unsigned needs; /* Each an enum row_need. */
};

/* No names means the default columns. Free *out whatever the result. */
bool column_choice_read(const char *const *names, struct column_choice *out, struct error *err);
void column_choice_free(struct column_choice *choice);

void column_choice_schema(const struct column_choice *choice, struct ArrowSchema *out);
/* Of the block's rows from that byte on. The batch has its own copy of everything. */
void column_choice_batch(const struct column_choice *choice, const struct row_block *block,
			 size_t start, struct ArrowArray *out);
