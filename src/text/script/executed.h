/*
 * The instructions that ran before a sample, as its branch stack tells: script's fields
 * brstackinsn, brstackinsnlen, brstackdisasm and brcntr. Any thread may print.
 */
#pragma once

#include "pipeline/batch.h"
#include "text/script/instructions.h"
#include "text/script/script.h"

struct execution_printer;

/* The caller owns the result, which borrows all three. */
struct execution_printer *execution_printer_new(struct session *session,
						const struct script_options *options,
						struct instruction_printer *instructions);
void execution_printer_free(struct execution_printer *printer); /* Accepts NULL. */

void execution_print(struct execution_printer *printer, const struct batch *batch,
		     const struct entry *entry, uint64_t fields, struct buffer *text);
