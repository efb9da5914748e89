/*
 * Completes stacks that outgrew their copy, from earlier samples of the same thread.
 *
 * A thread's samples teach which frame called which, a frame being an address at a stack position.
 * A cut stack whose last two frames are known follows those links to the thread's entry. A frame
 * that has had more than one caller stops that, unless the thread was watched entering it slowly
 * and has stayed inside it since.
 */
#pragma once

#include "unwind/unwinder.h"

struct stitcher;

struct stitcher *stitcher_new(void);
void stitcher_free(struct stitcher *stitcher); /* Accepts NULL. */

/*
 * Takes every stack in time order. It is the steps of out from first on. Returns whether frames
 * were appended, which makes it whole.
 */
bool stitcher_complete(struct stitcher *stitcher, const struct task *task, struct steps *out,
		       size_t first, enum stack_end end, size_t max_depth);
