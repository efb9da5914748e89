/* The parts of the header that --show-info adds: CPUs, caches and memory nodes. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* Returns false, having printed nothing, for a feature that is not one of these. */
bool topology_print(struct buffer *text, const struct recording_info *info, enum feature feature);
