/* An event's attributes, spelled as `evlist -v` and the header do. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* Adds each field that is not zero: ", " but for the first, its name, assignment, its value. */
void attr_fields_print(struct buffer *text, const struct recording_info *info,
		       const struct event *event, const char *assignment);
