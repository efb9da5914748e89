/*
 * Runs a session's records through all threads. There is no reader thread: each worker in turn
 * replays a batch of records, resolves and prepares it in parallel with the others, and whoever
 * finishes the oldest batch emits all that are ready.
 */
#pragma once

#include "profile/batch.h"

struct consumer {
	struct demand demand;
	bool names_frames; /* prepare does, so a batch is set aside while its binaries are read. */
	bool prepares_in_order; /* prepare is then called just before emit. */
	void *context;
	/* In any order and on any thread; worker is below the session's thread count. May be NULL.
	 */
	void (*prepare)(void *context, struct batch *batch, unsigned worker);
	/* In the recording's order, one call at a time. False stops the pipeline. */
	bool (*emit)(void *context, struct batch *batch);
};

/* A session can be run once. */
void pipeline_run(struct session *session, const struct consumer *consumer);
