/*
 * Opens a wait up into what its waker did meanwhile, and that thread's waits into what their wakers
 * did, and so on. The parts add up to the wait.
 */
#pragma once

#include "pipeline/waits/account.h"

struct follower {
	struct stack_keeper *keeper;
	bool keeps_times;
	struct charge_list parts; /* Of the last wait that was opened. */

	VECTOR(struct account *) accounts; /* That have a history. */
	size_t stretch_count;
	uint64_t first_time, last_time; /* Of the histories. What came before is forgotten. */
	bool has_forgotten;
	uint64_t forgotten_waiting; /* Nanoseconds that could not be followed for that reason. */
};

/* A thread's stretches come in order. */
void follower_remember(struct follower *follower, struct account *account,
		       const struct stretch *stretch);
/* Gives this stack to the thread's running that has none yet. */
void follower_explain_running(struct follower *follower, struct account *account,
			      const struct stack_view *stack);
/*
 * Fills parts. A waker's running since its last sample is added to its account instead, as the
 * stack for that is yet to come.
 */
void follower_open(struct follower *follower, const struct charge *wait, const struct waker *waker);
/* Frees the histories too. */
void follower_free(struct follower *follower);
