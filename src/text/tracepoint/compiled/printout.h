/*
 * A tracepoint's print format, compiled from libtraceevent's parse of it. Any thread may run one,
 * with no lock, and the text is the library's own. What is rare is left to the library: a format
 * may not compile, and a printout may refuse a payload.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"
#include "perfdata/payload.h"

struct printout;
struct tep_event;

/* The kernel function that holds address, with its start; NULL if none. The name must last. */
typedef const char *kernel_symbol_fn(void *context, uint64_t address, uint64_t *start);

/* What the kernel's addresses in a payload stand for. */
struct kernel_names {
	kernel_symbol_fn *find_symbol; /* May be NULL. */
	void *symbol_context;
	struct table strings; /* The kernel's constant strings, by address. */
};

/* NULL if it does not compile. The result lies in arena, and borrows layout. */
const struct printout *printout_compile(const struct tep_event *event,
					const struct payload_layout *layout, struct arena *arena);
/* The text is not escaped. If it refuses the payload, it gives false and leaves text as it was. */
bool printout_run(const struct printout *printout, struct bytes payload,
		  const struct kernel_names *names, struct buffer *text);
