/*
 * Charges each stretch of a thread's life to a stack, after cutting it to the times that were asked
 * for. A wait comes with its stack. Running is charged to the thread's next sample on the CPU, so
 * the sum is the measured time, whatever event the samples are of.
 */
#pragma once

#include "pipeline/waits/follow.h"
#include "pipeline/waits/output.h"

struct ledger {
	const struct filter *filter;
	struct wait_output *output;
	struct number_ranges times; /* In order, and apart from each other. */
	bool follows;
	bool defers_running; /* Until the next sample, or else to add it up. */
	struct follower follower;
	const struct stack_view *unsampled_label;
	uint64_t by_state[THREAD_STATE_COUNT]; /* Nanoseconds of the threads that were asked for. */
	uint64_t summed;		       /* Likewise, of the waits that have no times. */
};

/* It borrows output and keeper. expects_samples: the recording samples threads on the CPU. */
void ledger_init(struct ledger *ledger, struct wait_output *output, struct stack_keeper *keeper,
		 bool expects_samples);
void ledger_free(struct ledger *ledger);

/* The account must have a task. */
void ledger_add_stretch(struct ledger *ledger, struct account *account,
			const struct stretch *stretch);
/* For waits that the recorder has added up. They cannot be cut, so --time leaves them out. */
void ledger_add_sum(struct ledger *ledger, const struct task *task, const struct stack_view *stack,
		    uint64_t duration);
/* The thread was sampled on the CPU. Its running up to now must have been added. */
void ledger_add_sample(struct ledger *ledger, struct account *account,
		       const struct stack_view *stack);
/* No sample will explain the running so far, since the thread or its program has ended. */
void ledger_give_up_running(struct ledger *ledger, struct account *account);
