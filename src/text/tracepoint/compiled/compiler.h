/* What the parts of a print format's compiler share. */
#pragma once

#include <event-parse.h>

#include "base/arena.h"
#include "perfdata/payload.h"
#include "text/tracepoint/compiled/printout.h"

/* Formats of real kernels nest less deeply. */
#define MAX_FORMAT_DEPTH 128

struct format_compiler {
	const struct payload_layout *layout;
	struct arena *arena;
	unsigned depth;
	bool has_failed; /* The format has something that only libtraceevent can print. */
};

/* Gives NULL, to be returned. */
static inline void *compiler_fail(struct format_compiler *compiler)
{
	compiler->has_failed = true;
	return NULL;
}

/* The field that an argument is, of any type. NULL, and a failure, if it is something else. */
static inline const struct payload_field *compile_field(struct format_compiler *compiler,
							const struct tep_print_arg *arg)
{
	const struct payload_field *field;
	const char *name = NULL;

	if (arg && arg->type == TEP_PRINT_FIELD)
		name = arg->field.name;
	else if (arg && arg->type == TEP_PRINT_STRING)
		name = arg->string.string;
	else if (arg &&
		 (arg->type == TEP_PRINT_DYNAMIC_ARRAY ||
		  arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN) &&
		 arg->dynarray.field)
		name = arg->dynarray.field->name;
	field = name ? payload_find_field(compiler->layout, name) : NULL;
	/* REC->NAME of a __data_loc is its place, not its value. */
	if (!field || (arg->type == TEP_PRINT_FIELD) !=
			      (field->place == PAYLOAD_FIXED || field->place == PAYLOAD_REST))
		return compiler_fail(compiler);
	return field;
}

/* One payload being printed. Marking the cursor as overrun leaves it to libtraceevent. */
struct payload_printing {
	struct cursor payload;
	const struct kernel_names *names;
	struct buffer *text;
};
