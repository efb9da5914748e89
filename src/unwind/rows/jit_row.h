/*
 * Generated code is unwound by its frame pointers. But a function may keep none, and a leaf may not
 * have set its own yet, or have given it back. To follow it then would skip the caller.
 */
#pragma once

#include "unwind/frame.h"

/* False wherever the frame pointer is the best guess. */
bool jit_row(const struct arch *arch, const struct frame *frame, struct unwind_row *row);
