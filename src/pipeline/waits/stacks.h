/* The stacks that stretches of time are charged to, which must outlive the batch they came in. */
#pragma once

#include "pipeline/batch.h"

/* It does not own its steps. */
struct stack_view {
	const struct step *steps;
	size_t depth;
	struct step leaf; /* That gets the self time. No frame: the leaf of the stack above it. */
	enum cpu_mode mode;
	enum stack_end end;
	bool is_stitched;
	bool is_kept; /* It lasts as long as the keeper. */
};

/* Stacks on top of each other, as a waker's is on that of the thread that waits for it. */
struct stack_pile {
	const struct stack_view *top;
	const struct stack_pile *rest; /* Nearer to the root; NULL if there is none. */
};

/* Keeps one copy of each stack and pile, so that equal ones are equal pointers. */
struct stack_keeper {
	struct frame_table *frames;
	struct binary *label_binary;
	struct table stacks, piles;
	struct arena arena;
};

/* Valid for as long as the batch is unchanged. */
struct stack_view stack_view_of(const struct batch *batch, const struct entry *sample);
/*
 * The same for a thread that leaves the CPU. Every such stack ends in the scheduler, so its leaf
 * is the place where the thread entered the kernel.
 */
struct stack_view stack_view_of_wait(const struct batch *batch, const struct entry *sample);

/* Before the pipeline runs. */
void stack_keeper_init(struct stack_keeper *keeper, struct session *session);
void stack_keeper_free(struct stack_keeper *keeper);

const struct stack_view *keep_stack(struct stack_keeper *keeper, const struct stack_view *stack);
/* A stack of one frame that has this text for a name. */
const struct stack_view *keep_label(struct stack_keeper *keeper, const char *text,
				    bool takes_self_time);
/* top must be kept. */
const struct stack_pile *keep_pile(struct stack_keeper *keeper, const struct stack_view *top,
				   const struct stack_pile *rest);
