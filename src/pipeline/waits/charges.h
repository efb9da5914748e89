/* Time that has found its thread and its stack, and is about to become a sample. */
#pragma once

#include "pipeline/waits/stacks.h"

struct charge {
	const struct task *task;
	const struct stack_view *stack; /* NULL while it waits for the next sample on the CPU. */
	const struct stack_pile *above; /* Of the threads that wait for this, if it is followed. */
	const char *waker;		/* Who ended the task's own wait. */
	uint64_t time, duration;
	uint32_t cpu;
	enum thread_state state; /* Of the innermost thread. */
	bool is_off_cpu;	 /* The task itself was. */
	bool has_no_time;
};

/*
 * Charges in order. Past a few hundred, those that differ only in their time are added up, so that
 * the list stays short however long it is filled. Zeroed means empty.
 */
struct charge_list {
	VECTOR(struct charge) all;
	struct table sums; /* From a charge to 1 + its index. */
};

/* Its stack must be kept, or NULL. Unless keeps_times, it is also added to an alike last one. */
void charge_list_add(struct charge_list *list, const struct charge *charge, bool keeps_times);
void charge_list_empty(struct charge_list *list);
void charge_list_free(struct charge_list *list);
