/*
 * A function that keeps no frame pointer leaves an ancestor's in the register. Following that
 * passes over callers, whose return addresses then lie on the stack or in the link register.
 */
#pragma once

#include "unwind/walk.h"

/*
 * Whether there are such signs at the walk's last frame. base is its frame pointer, link its link
 * register or 0, and caller the return address in the record.
 */
bool skipping_is_likely(struct walk *walk, uint64_t base, uint64_t link, uint64_t caller);
