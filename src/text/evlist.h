/* The text of `evlist`: a line for each event. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

enum evlist_detail {
	EVLIST_NAMES,
	EVLIST_FREQUENCY,
	EVLIST_ATTRIBUTES,
	EVLIST_GROUPS,
};

void evlist_print(struct buffer *text, const struct recording_info *info, enum evlist_detail detail,
		  bool with_trace_fields);
/* Adds "name{leader,member}". */
void evlist_print_group(struct buffer *text, const struct recording_info *info,
			const struct event *leader);
