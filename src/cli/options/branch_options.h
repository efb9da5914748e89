/* The flags of `report` that choose what is made of branch stacks. */
#pragma once

#include "cli/options/report_options.h"

/* The sort keys of --branch-history. */
#define HISTORY_KEYS \
	"srcline,symbol,dso,callchain_branch_predicted,callchain_branch_abort," \
	"callchain_branch_cycles,ipc_null"

/* First of all: whether branches or samples are counted. */
bool branch_options_read_mode(const struct arguments *args, const struct recording_info *info,
			      struct report_request *request, struct error *err);
/* Once the call graph's words and the keys have been read. */
bool branch_options_finish(const struct arguments *args, const struct recording_info *info,
			   struct report_request *request, struct error *err);
/* Whether every recording of the report must have branch stacks. */
bool branch_options_need_branches(const struct report_request *request);
/* Says so if the blocks that were asked for have no cycles. */
void branch_options_note_untimed(const struct profile *profile, struct notes *notes);
