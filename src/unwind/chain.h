/* Stacks that were walked while recording: the kernel's call chains, and LBR call stacks. */
#pragma once

#include "unwind/unwinder.h"

#define DEFAULT_CHAIN_LIMIT 127 /* Of kernel.perf_event_max_stack. */

/* The most entries that the kernel lists, markers aside. Of several events, the lowest. */
unsigned recorded_chain_limit(const struct recording_info *info);
/* False at the unwinder's depth limit. A chain at the kernel's limit gets that as its judgement. */
bool chain_add_frames(struct unwind_job *job, bool with_user_frames);
