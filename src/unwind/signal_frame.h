#pragma once

#include "image/code/code.h"

/*
 * The row for a pc in the code that a signal handler returns to; false if it is not there.
 * A return address can only be that code's start.
 */
bool signal_frame_row(const struct code *code, uint64_t pc, bool is_return_address,
		      struct unwind_row *row);
