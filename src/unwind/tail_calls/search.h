/* Finds the functions that have certainly run between a call and the function that is running. */
#pragma once

#include "process/space.h"
#include "unwind/tail_calls/exits.h"

struct tail_frames {
	VECTOR(struct frame *) all; /* Outermost first. */
};

/* Keeps what has been read of each function. Any thread may use it. Zeroed means empty. */
struct exit_cache {
	pthread_mutex_t lock;
	struct table by_function;
};

void exit_cache_free(struct exit_cache *cache);

struct tail_call_question {
	const struct frame *caller;
	struct code_function callee;
	const struct space *space; /* Of the process. */
};

/* Adds their frames to *out. Returns whether the answer depends on what the process has loaded. */
bool tail_call_search(const struct tail_call_question *question, struct exit_cache *cache,
		      struct frame_table *frames, struct tail_frames *out);
