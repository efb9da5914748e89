#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* What perf's --header prints, from the first "# ========" on. */
void header_print(struct buffer *text, const struct recording *recording, bool with_topology);
