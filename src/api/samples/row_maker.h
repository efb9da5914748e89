#pragma once

#include "api/samples/row.h"
#include "pipeline/session.h"

struct row_request {
	unsigned needs; /* Each an enum row_need. */
	bool shows_inlined;
	void *context;
	/* One call at a time. It takes the block over, and gives false if no more are wanted. */
	bool (*deliver)(void *context, struct row_block block);
	struct row_block block; /* That is being filled. It starts zeroed. */
};

/* Runs the session's pipeline. */
bool rows_make(struct session *session, struct row_request *request, struct error *err);
/* Delivers the block as it is. Call it after the last recording. */
bool rows_flush(struct row_request *request);
