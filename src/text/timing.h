#pragma once

#include "base/buffer.h"
#include "pipeline/timing.h"

/* The table of --timing, for a command that has done its work. */
void timing_print(struct buffer *text, const struct timing *timing);
