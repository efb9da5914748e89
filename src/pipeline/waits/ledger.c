#include "pipeline/waits/ledger.h"

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct number_range *)a)->first,
		       ((const struct number_range *)b)->first);
}

/* Overlapping ranges would charge some time twice. */
static struct number_ranges join_times(const struct number_ranges *given)
{
	struct number_ranges times = { 0 };
	size_t count = 0;

	vector_for_each(range, &given->ranges)
		vector_push(&times.ranges, *range);
	if (!times.ranges.count)
		vector_push(&times.ranges, (struct number_range){ 0, UINT64_MAX });
	vector_sort(&times.ranges, compare_ranges);
	vector_for_each(range, &times.ranges) {
		struct number_range *last = count ? &times.ranges.items[count - 1] : NULL;

		if (last && range->first <= last->last)
			last->last = MAX(last->last, range->last);
		else
			times.ranges.items[count++] = *range;
	}
	times.ranges.count = count;
	return times;
}

void ledger_init(struct ledger *ledger, struct wait_output *output, struct stack_keeper *keeper,
		 bool expects_samples)
{
	const struct session *session = output->session;

	*ledger = (struct ledger){
		.filter = &session->filter,
		.output = output,
		.times = join_times(&session->filter.times),
		.follows = session->options.waits.follows,
		.defers_running = expects_samples || !wait_output_is_detailed(output),
		.follower = { .keeper = keeper, .keeps_times = output->demand.timeline },
		.unsampled_label = keep_label(keeper, "[on CPU, no sample]", true),
	};
}

void ledger_free(struct ledger *ledger)
{
	vector_free(&ledger->times.ranges);
	follower_free(&ledger->follower);
}

static void post(struct ledger *ledger, struct account *account, const struct charge *charge,
		 const struct waker *waker_to_follow)
{
	if (waker_to_follow) {
		follower_open(&ledger->follower, charge, waker_to_follow);
		vector_for_each(part, &ledger->follower.parts.all)
			wait_output_add(ledger->output, part);
	} else if (charge->stack) {
		wait_output_add(ledger->output, charge);
	} else if (ledger->output->wall) {
		charge_list_add(&account->unsampled, charge, ledger->follower.keeps_times);
	}
}

static const char *waker_name(const struct stretch *stretch)
{
	if (stretch->waker)
		return stretch->waker->name;
	if (stretch->state == THREAD_RUNNING)
		return "[running]";
	return stretch->state == THREAD_RUNNABLE ? "[runnable]" : "[unknown]";
}

static void charge_stretch(struct ledger *ledger, struct account *account,
			   const struct stretch *stretch)
{
	bool is_wanted = filter_passes_task(ledger->filter, account->task);
	bool is_followed = ledger->follows && is_wanted && stretch->state != THREAD_RUNNABLE;
	struct charge charge = { .task = account->task,
				 .stack = stretch->stack,
				 .waker = waker_name(stretch),
				 .cpu = stretch->cpu,
				 .state = stretch->state,
				 .is_off_cpu = thread_state_is_off_cpu(stretch->state) };

	vector_for_each(range, &ledger->times.ranges) {
		uint64_t end = MIN(stretch->end, range->last);

		charge.time = MAX(stretch->start, range->first);
		if (charge.time >= end)
			continue;
		charge.duration = end - charge.time;
		if (is_wanted)
			ledger->by_state[stretch->state] += charge.duration;
		post(ledger, account, &charge, is_followed ? stretch->waker : NULL);
	}
}

void ledger_add_stretch(struct ledger *ledger, struct account *account,
			const struct stretch *stretch)
{
	struct stretch own = *stretch;

	if (own.start >= own.end)
		return;
	if (!own.stack && !ledger->defers_running)
		own.stack = ledger->unsampled_label;
	if (filter_passes_cpu(ledger->filter, own.cpu))
		charge_stretch(ledger, account, &own);
	if (ledger->follows)
		follower_remember(&ledger->follower, account, &own);
}

void ledger_add_sum(struct ledger *ledger, const struct task *task, const struct stack_view *stack,
		    uint64_t duration)
{
	if (filter_passes_task(ledger->filter, task))
		ledger->summed += duration;
	if (duration && !ledger->filter->times.ranges.count && !ledger->filter->cpus.ranges.count)
		wait_output_add(ledger->output, &(struct charge){ .task = task,
								  .stack = stack,
								  .waker = "[unknown]",
								  .duration = duration,
								  .cpu = NO_CPU,
								  .state = THREAD_SLEEPING,
								  .is_off_cpu = true,
								  .has_no_time = true });
}

void ledger_add_sample(struct ledger *ledger, struct account *account,
		       const struct stack_view *stack)
{
	vector_for_each(charge, &account->unsampled.all) {
		charge->stack = stack;
		wait_output_add(ledger->output, charge);
	}
	charge_list_empty(&account->unsampled);
	if (ledger->follows)
		follower_explain_running(&ledger->follower, account, stack);
}

void ledger_give_up_running(struct ledger *ledger, struct account *account)
{
	ledger_add_sample(ledger, account, ledger->unsampled_label);
	charge_list_free(&account->unsampled);
}
