#pragma once

#include "base/buffer.h"
#include "model/diagnosis.h"

/* One screen, unless all causes are asked for. */
void doctor_print(struct buffer *text, const struct diagnosis *diagnosis, bool all_causes);
void doctor_print_json(struct buffer *text, const struct diagnosis *diagnosis);
