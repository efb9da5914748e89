/*
 * A pack's stacks are as they were unwound. The frames that tail calls removed are listed apart, by
 * caller and callee, so that the reader's flags choose.
 */
#pragma once

#include "pack/frames.h"
#include "unwind/tail_calls/answers.h"

/* It numbers the frames that it lists, so it comes before frames_write(). */
void tail_calls_write(const struct tail_call_answers *answers, struct frame_numbers *numbers,
		      struct buffer *rows);
/* From the section of the frames. False if it is malformed. */
bool tail_calls_read(struct bytes section, const struct frame_list *frames,
		     const struct packed_binaries *binaries, struct tail_call_answers *out);
