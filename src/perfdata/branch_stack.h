/* What a recording's header says about its branch stacks. */
#pragma once

#include "perfdata/recording.h"

/* Whether it has every taken branch, so that the code between two of them ran straight through. */
bool event_has_every_branch(const struct event *event);
/* Whether any event's branch_sample_type has this bit. */
bool events_record_branches_with(const struct recording_info *info, enum branch_option option);
/* A number among the capabilities of the CPU's counters, such as "branches"; 0 if not recorded. */
uint64_t recording_cpu_capability(const struct recording_info *info, const char *name);
