#include "pipeline/waits/life.h"

/* A wake-up can overtake a thread that is on its way to sleep by about this many nanoseconds. */
#define WAKEUP_RACE 50000

bool life_is_woken(const struct life *life)
{
	return life->woken_at && life->woken_at + WAKEUP_RACE >= life->now.start;
}

static void start_stretch(struct life *life, const struct life_context *context, uint64_t time,
			  enum thread_state state)
{
	life->now.start = time;
	life->now.state = state;
	life->now.stack = state == THREAD_RUNNING ? NULL : context->no_stack_label;
	life->losses_before_now = losses_count(&context->losses);
}

void life_begin(struct life *life, const struct life_context *context, uint64_t time,
		enum thread_state state)
{
	start_stretch(life, context, time, state);
	life->now.cpu = NO_CPU;
}

/* Charges the present stretch up to a time, and lets it go on from there. */
static void charge_until(struct life *life, const struct life_context *context, uint64_t time)
{
	life->now.end = MAX(time, life->now.start);
	if (!life_is_running(life) || context->counts_running)
		ledger_add_stretch(context->ledger, &life->account, &life->now);
	life->now.start = life->now.end;
}

/* The sleep before the wake-up. The thread is runnable from then on. */
static void charge_sleep(struct life *life, const struct life_context *context)
{
	life->now.waker = life->waker;
	if (life->now.state == THREAD_WAITING)
		life->now.state = THREAD_SLEEPING;
	charge_until(life, context, life->woken_at);
	life->now.state = THREAD_RUNNABLE;
}

/* What the thread did from gap_start on is not known. */
static void close_stretch(struct life *life, const struct life_context *context, uint64_t gap_start,
			  uint64_t time)
{
	uint64_t known_end = MIN(gap_start, time);

	if (context->splits_waits && !life_is_running(life) && life->now.state != THREAD_RUNNABLE &&
	    life_is_woken(life) && life->woken_at <= known_end)
		charge_sleep(life, context);
	charge_until(life, context, known_end);
	life->now.waker = NULL;
	if (life->now.start < time) {
		life->now.state = THREAD_UNKNOWN;
		life->now.stack = context->gap_label;
		charge_until(life, context, time);
	}
}

/* UINT64_MAX if no record of the present stretch can have been lost. */
static uint64_t find_gap_start(const struct life *life, const struct life_context *context)
{
	/* A thread that waits could have been given any CPU. */
	return losses_first_time(&context->losses, life->losses_before_now,
				 life_is_running(life) ? life->now.cpu : NO_CPU);
}

void life_run(struct life *life, struct life_context *context, uint64_t time, uint32_t cpu)
{
	bool was_running = life_is_running(life);

	if (was_running && life->now.cpu == NO_CPU)
		life->now.cpu = cpu;
	close_stretch(life, context, find_gap_start(life, context), time);
	start_stretch(life, context, life->now.start, THREAD_RUNNING);
	life->phase = LIFE_RECORDED;
	if (!was_running || cpu != NO_CPU)
		life->now.cpu = cpu;
	if (!was_running)
		life->woken_at = 0;
}

void life_assume_running(struct life *life)
{
	life->now.state = THREAD_RUNNING;
	life->now.stack = NULL;
}

void life_leave_cpu(struct life *life, const struct life_context *context, enum thread_state state)
{
	start_stretch(life, context, life->now.start, state);
}

void life_set_stack(struct life *life, const struct stack_view *stack)
{
	life->steps.all.count = 0;
	steps_append(&life->steps, stack->steps, stack->depth);
	life->stack = *stack;
	life->stack.steps = life->steps.all.items;
	life->now.stack = &life->stack;
}

/* The first wake-up of a wait counts. One from before the wait counts only for want of that. */
void life_wake(struct life *life, uint64_t time, const struct waker *waker)
{
	if (life_is_running(life) || !life->woken_at || life->woken_at < life->now.start) {
		life->woken_at = time;
		life->waker = waker;
	}
}

void life_lose_track(struct life *life, struct life_context *context, uint64_t time)
{
	uint64_t gap_start = find_gap_start(life, context);

	close_stretch(life, context,
		      MIN(gap_start, life_is_running(life) ? life->now.start : life->woken_at),
		      time);
	life->now.state = THREAD_UNKNOWN;
}

void life_end(struct life *life, struct life_context *context, uint64_t time)
{
	if (life->phase == LIFE_RECORDED)
		close_stretch(life, context, find_gap_start(life, context), time);
	life->phase = LIFE_OVER;
	ledger_give_up_running(context->ledger, &life->account);
	vector_free(&life->steps.all);
}
