/*
 * Where a call leads, and the jumps by which a function can leave. The debug data says which jumps
 * there are, and the code says where they go, since a name may stand for several functions.
 */
#pragma once

#include "unwind/frame.h"

struct code_function {
	struct binary *binary;
	const struct symbol *symbol; /* NULL for none. */
};

/* With neither a function nor a name, it is unknown. */
struct destination {
	const struct symbol *function; /* In the same binary. */
	const char *name;	       /* Of a function that is found as the program runs. */
	const struct symbol *stub;     /* That it passes on the way, or NULL. */
};

struct function_exit {
	uint64_t end; /* The address after the jump. */
	struct destination destination;
};

struct function_exits {
	VECTOR(struct function_exit) jumps;
	bool is_described; /* It has debug data. */
	bool is_complete;  /* There are no other jumps. */
	bool makes_calls;  /* That return to it. */
};

/* The function that a frame is in; none if no tail call can be shown to lead there. */
struct code_function function_of_frame(const struct frame *frame);
/* False unless the frame is a return address whose callee the code or the debug data names. */
bool destination_of_call(const struct frame *caller, struct destination *out);
/* The caller frees the jumps. */
struct function_exits function_exits_read(struct code_function function);
