/* The payloads of tracepoints and probes, as text. compiled/ prints nearly all of them, and
 * libtraceevent the rest, under a lock. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"
#include "perfdata/sample.h"
#include "text/tracepoint/compiled/printout.h"
#include "text/tracepoint/value_names.h"

struct tracepoint_printer;

/*
 * It borrows info and notes. If there are tracepoints, their formats are first tried in a child
 * process, so call this before starting threads.
 */
struct tracepoint_printer *tracepoint_printer_new(const struct recording_info *info,
						  struct notes *notes);
void tracepoint_printer_free(struct tracepoint_printer *printer); /* Accepts NULL. */

/* For %pS and its like. find is called from tracepoint_print(), on any thread. */
void tracepoint_printer_set_resolver(struct tracepoint_printer *printer, kernel_symbol_fn *find,
				     void *context);

/* Print each field as NAME=VALUE, and not by the print format. */
void tracepoint_printer_set_raw(struct tracepoint_printer *printer, bool is_raw);

/* Adds script's trace field; nothing for other kinds of event. Any thread may call this. */
void tracepoint_print(struct tracepoint_printer *printer, const struct record *record,
		      const struct sample *sample, struct buffer *text);
/* Adds one field, with the conversion that the print format has for it. */
void tracepoint_print_field(struct tracepoint_printer *printer, const struct record *record,
			    const struct sample *sample, const char *name, struct buffer *text);

/* Empty for other kinds of event. The caller frees the vector, before the printer. */
struct value_names tracepoint_value_names(const struct tracepoint_printer *printer,
					  const struct event *event);
