/* Tells which of the functions that a linker has folded into one a frame is in. */
#pragma once

#include "unwind/frame.h"

/*
 * The variant of a frame in folded code whose function the caller's debug data names, or the frame
 * itself if that does not tell. A caller in folded code must have been through this first.
 */
struct frame *unfold_frame(struct frame_table *table, struct frame *frame,
			   const struct frame *caller);
