/* For frames that have no row: the frame pointer, the back chain, or the link register. */
#pragma once

#include "unwind/walk.h"

/*
 * Replaces the registers of the walk's last frame with its caller's, if some method gives one that
 * passes the checks. The caller's stack pointer may come out unknown.
 */
bool fallback_unwind(struct walk *walk, struct registers *registers);
/* Whether that failed as the record of generated code lies just past a full copy. */
bool fallback_outruns_copy(const struct walk *walk, const struct registers *registers);
/* Works out an unknown stack pointer from the frame pointer and the frame's row. */
bool fallback_recover_sp(const struct arch *arch, const struct unwind_row *row,
			 struct registers *registers);
