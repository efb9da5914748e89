/* --time as a log has it: "14:03:20.5,14:03:25" or "2026-03-01T14:03:20Z,". */
#pragma once

#include "perfdata/recording.h"
#include "pipeline/number_ranges.h"

/*
 * Adds the text's ranges in the recording's own time. A time without a zone is local, and one
 * without a date or a year takes the one that brings it nearest to the recording.
 */
bool time_of_day_add_ranges(struct number_ranges *times, const char *text,
			    const struct recording_info *recording, struct error *err);
/* The length of the HH:MM:SS that starts the text, with its fraction and zone; or 0. */
size_t time_of_day_length(const char *text);
