/*
 * The frames that lie between a caller and a function that it did not call, worked out once for
 * each such pair. Any thread may ask. Zeroed means empty.
 */
#pragma once

#include "unwind/tail_calls/search.h"

/* A pack keeps these, so the callee is given in a way that needs no symbol table. */
struct tail_call_pair {
	const struct frame *caller; /* Never a variant. */
	const struct binary *callee_binary;
	uint64_t callee_start;
};

struct tail_call_answer {
	struct tail_call_pair pair;
	uint64_t libraries;	 /* For an answer that holds with these only; else 0. */
	bool depends_on_process; /* Then each set of libraries has an answer of its own. */
	bool was_given;
	struct tail_frames frames;
};

struct tail_call_answers {
	pthread_mutex_t lock;
	struct table all; /* Owned. */
	struct exit_cache exits;
	bool are_fixed; /* They come from a pack, and no others are worked out. */
};

/* A number, never 0, for the binaries that a process has loaded. */
uint64_t tail_call_libraries(const struct space *space);
/*
 * The answer lasts as long as the rest. libraries is 0 at first; if the answer then depends on the
 * process, ask again with those of the question's.
 */
const struct tail_call_answer *tail_call_answer(struct tail_call_answers *answers,
						const struct tail_call_question *question,
						uint64_t libraries, struct frame_table *frames);
/* For a pack's reader. It takes the frames. */
void tail_call_answers_add(struct tail_call_answers *answers, struct tail_call_pair pair,
			   struct tail_frames frames);
void tail_call_answers_free(struct tail_call_answers *answers);
