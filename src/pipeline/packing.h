#pragma once

#include "base/buffer.h"
#include "pipeline/session.h"

/*
 * Runs the session's pipeline, and adds its recording to file as a member of a pack. The member
 * keeps the session's notes, so those should be of this recording alone.
 */
bool session_pack(struct session *session, struct buffer *file, struct error *err);
