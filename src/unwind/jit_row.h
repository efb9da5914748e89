/*
 * Generated code is unwound by its frame pointers. But a leaf may not have set its own yet, or may
 * have given it back, and following it then would skip the caller.
 */
#pragma once

#include "unwind/frame.h"

/* False for a caller, and wherever the frame pointer is the best guess. */
bool jit_leaf_row(const struct arch *arch, const struct frame *frame, struct unwind_row *row);
