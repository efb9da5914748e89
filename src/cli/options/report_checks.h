/* Finds the flags of `report` that contradict each other, or that this recording gives no use. */
#pragma once

#include "cli/analysis.h"
#include "cli/options/report_options.h"

bool report_has_stacks(const struct recording_info *info);
bool report_check_arguments(const struct arguments *args, struct error *err);
bool report_check_switches(const struct recording_info *info, struct error *err);
bool report_check_branches(const struct recording_info *info, struct error *err);
void report_note_missing_fields(const struct session *session, const struct key_list *keys);
/* has_stacks says whether any of the recordings does. */
void report_note_missing_stacks(const struct analysis *analysis, bool has_stacks,
				const struct report_request *request);
/* Before the recordings are read. */
void report_note_idle_flags(const struct analysis *analysis, const struct report_request *request);
