#pragma once

#include "base/buffer.h"
#include "present/advice.h"

/* One screen, unless all causes are asked for. */
void doctor_print(struct buffer *text, const struct verdict *verdict, bool all_causes);
void doctor_print_json(struct buffer *text, const struct verdict *verdict);
