/* `script -g python`: a script to start from, with a handler for each event of a recording. */
#pragma once

#include "base/buffer.h"
#include "pipeline/session.h"

void skeleton_write(struct session *session, struct buffer *text);
