/*
 * One thread's way on and off the CPU. It turns what is seen of the thread into stretches that
 * leave no hole and do not overlap. Where records are missing, the stretch says so.
 */
#pragma once

#include "pipeline/waits/ledger.h"
#include "pipeline/waits/losses.h"

/* What all lives share. */
struct life_context {
	struct ledger *ledger;
	struct losses losses;
	const struct stack_view *no_stack_label, *gap_label;
	bool splits_waits;   /* Into the sleep and the time in the queue after it. */
	bool counts_running; /* Else the samples' periods stand for it. */
};

enum life_phase {
	LIFE_UNSEEN, /* Only others' records name it, so it may not be recorded at all. */
	LIFE_RECORDED,
	LIFE_OVER,
};

struct life {
	struct account account;
	enum life_phase phase;
	struct stretch now; /* It has no end yet. */
	size_t losses_before_now;
	uint64_t woken_at; /* 0 unless a wake-up came since it last got the CPU. */
	const struct waker *waker;
	struct stack_view stack; /* What now.stack points to, unless it is a label. */
	struct steps steps;
};

/* For a zeroed life. state is what it is taken to be in until it is seen on the CPU. */
void life_begin(struct life *life, const struct life_context *context, uint64_t time,
		enum thread_state state);
/* It is on this CPU at this time. If it was not before, this ends its wait. */
void life_run(struct life *life, struct life_context *context, uint64_t time, uint32_t cpu);
/* It has been on the CPU since it began. */
void life_assume_running(struct life *life);
/* It must be running. The wait has no stack until it is given one. */
void life_leave_cpu(struct life *life, const struct life_context *context, enum thread_state state);
/* Copies the stack, for the stretch that is under way. */
void life_set_stack(struct life *life, const struct stack_view *stack);
/* waker may be NULL. */
void life_wake(struct life *life, uint64_t time, const struct waker *waker);
/* Whether the present wait has had its wake-up. */
bool life_is_woken(const struct life *life);
/* The switch that would have ended the present stretch is missing. Call life_run() next. */
void life_lose_track(struct life *life, struct life_context *context, uint64_t time);
/* The present stretch ends at this time, and no other follows. */
void life_end(struct life *life, struct life_context *context, uint64_t time);

static inline bool life_is_running(const struct life *life)
{
	return life->now.state == THREAD_RUNNING;
}
