/*
 * Runs a session's records through all threads. There is no reader thread: each worker in turn
 * replays a batch of records, then resolves it, takes it through the stages and prepares it in
 * parallel with the others. Whoever finishes the oldest batch emits all that are ready.
 */
#pragma once

#include "base/output.h"
#include "pipeline/batch.h"

struct consumer {
	struct demand demand;
	bool prepares_in_order; /* And formats, just before the batch goes out. */
	/* The input may be released before a batch is formatted. What entries point to in it is
	 * then gone. */
	bool spares_input;
	void *context;

	/* In any order and on any thread; worker is below the session's thread count. May be NULL.
	 */
	void (*prepare)(void *context, struct batch *batch, unsigned worker);
	/* Likewise, for each entry that is not filtered. It adds to the batch's output. */
	void (*format)(void *context, struct batch *batch, const struct entry *entry,
		       unsigned worker);

	struct output *output; /* Where the formatted text goes. If NULL, write takes it. */
	/* In the recording's order, one call at a time: write if there is a format, else emit.
	 * False stops the pipeline. */
	bool (*write)(void *context, const struct buffer *text);
	bool (*emit)(void *context, struct batch *batch);
};

/* A session can be run once. */
void pipeline_run(struct session *session, const struct consumer *consumer);
