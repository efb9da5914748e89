/* The stages that a session's batches pass, in their order. */
#pragma once

#include "pipeline/stages/stage.h"

struct stage_list {
	VECTOR(struct stage) all;
	size_t first_in_order; /* The count, if none is. */
	struct demand demand;  /* The consumer's, with what the stages have added. */
};

void stage_list_start(struct stage_list *list, struct session *session,
		      const struct demand *of_consumer);
/* Runs those from first up to, but not including, end. */
void stage_list_run(const struct stage_list *list, size_t first, size_t end, struct batch *batch,
		    unsigned worker);
/* Finishes each stage, and frees the list. */
void stage_list_finish(struct stage_list *list);
