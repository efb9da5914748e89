/* --per-event-dump: each event's lines in a file of its own, beside the recording. */
#pragma once

#include "base/output.h"
#include "perfdata/recording.h"

struct event_files;

/* On success the caller owns *out, and ends with event_files_finish(). */
bool event_files_open(const struct recording_info *info, struct event_files **out,
		      struct error *err);
/* Says in notes what was written. */
bool event_files_finish(struct event_files *files, struct notes *notes, struct error *err);

/* Text for these files is made of parts. What is added between the two calls is one. */
size_t event_part_begin(struct buffer *text);
void event_part_end(struct buffer *text, size_t begin, const struct event *event);
/* Takes whole parts. False once a write has failed. */
bool event_files_write(struct event_files *files, const struct buffer *text);
