/* Stacks that were walked while recording: the kernel's call chains, and LBR call stacks. */
#pragma once

#include "unwind/unwinder.h"

/* False at the depth limit. */
bool chain_add_frames(struct unwinder *unwinder, const struct record *record,
		      const struct sample *sample, bool with_user_frames);
