#pragma once

#include "base/buffer.h"
#include "present/advice.h"

/* One screen, unless all causes are asked for. */
void doctor_print(struct buffer *text, const struct verdict *verdict, bool all_causes);
/* What it lacks for timing waits is no fault of a profile of the CPU, so it is told apart. */
void doctor_note_waits(const struct verdict *verdict, struct notes *notes);
void doctor_print_json(struct buffer *text, const struct verdict *verdict);
