/* A thread's life as stretches of time in one state, and what is still to be done with them. */
#pragma once

#include "pipeline/waits/charges.h"

/* What ended a wait: a thread, or a timer or another interrupt. */
struct waker {
	const char *name;		/* For the waker column. */
	const struct stack_view *label; /* The frame that stands for it in a followed wait. */
	struct account *account;	/* NULL unless it is a thread. */
};

struct stretch {
	uint64_t start, end;
	const struct stack_view *stack; /* NULL for running that the next sample will explain. */
	const struct waker *waker;	/* NULL if unknown, or if nothing woke it. */
	uint32_t cpu;			/* That it ran on, or left. */
	enum thread_state state;
};

/* Zeroed means empty. */
struct account {
	const struct task *task; /* As of its last record; NULL before the first. */
	/* Its running since its last sample, and the same again for each thread that waited for it.
	 */
	struct charge_list unsampled;

	/* The rest is used only to follow waits. */
	VECTOR(struct stretch) history;
	size_t sampled_history; /* Before this index, every stretch has a stack. */
	bool is_listed;
};
