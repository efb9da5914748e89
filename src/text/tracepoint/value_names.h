/* The words that a print format has for a field's numbers, in __print_flags and __print_symbolic.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct tep_event;

/* The strings belong to the event. */
struct value_name {
	const char *field;
	bool is_flag;
	const char *text;      /* NULL in the row that opens a table. */
	const char *delimiter; /* Only in that row, and only for flags. */
	int64_t value;
};

struct value_names {
	VECTOR(struct value_name) all;
};

/* The caller frees the vector. */
struct value_names value_names_of(const struct tep_event *event);
/* The number that an entry of such a table stands for; -1 if only the kernel knew. */
int64_t value_names_number(const char *spelling);
