#include "pipeline/waits/follow.h"

/* Of all threads together. They take 40 bytes each. */
#define MOST_STRETCHES ((size_t)4 << 20)
#define MOST_WAKERS_IN_CHAIN 32

/* The index of the first stretch that ends after this time, or the count. */
static size_t find_stretch(const struct account *account, uint64_t time)
{
	size_t low = 0, high = account->history.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (account->history.items[middle].end <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void forget_until(struct follower *follower, struct account *account, uint64_t time)
{
	size_t count = find_stretch(account, time), left = account->history.count - count;

	if (!count)
		return;
	memmove(account->history.items, account->history.items + count,
		left * sizeof(struct stretch));
	account->history.count = left;
	account->history.capacity = left + 1;
	account->history.items =
		must_resize(account->history.items, left + 1, sizeof(struct stretch));
	account->sampled_history -= MIN(account->sampled_history, count);
	follower->stretch_count -= count;
}

static void forget_older_half(struct follower *follower)
{
	follower->has_forgotten = true;
	while (follower->stretch_count > MOST_STRETCHES / 4 * 3) {
		follower->first_time += (follower->last_time - follower->first_time) / 2 +
					(follower->first_time < follower->last_time);
		vector_for_each(account, &follower->accounts)
			forget_until(follower, *account, follower->first_time);
	}
}

void follower_remember(struct follower *follower, struct account *account,
		       const struct stretch *stretch)
{
	if (!follower->accounts.count)
		follower->first_time = stretch->start;
	follower->last_time = MAX(follower->last_time, stretch->end);
	if (!account->is_listed)
		vector_push(&follower->accounts, account);
	account->is_listed = true;
	vector_push(&account->history, *stretch);
	if (stretch->stack)
		vector_last(&account->history)->stack =
			keep_stack(follower->keeper, stretch->stack);
	if (++follower->stretch_count > MOST_STRETCHES)
		forget_older_half(follower);
}

void follower_explain_running(struct follower *follower, struct account *account,
			      const struct stack_view *stack)
{
	for (; account->sampled_history < account->history.count; account->sampled_history++) {
		struct stretch *stretch = &account->history.items[account->sampled_history];

		if (!stretch->stack)
			stretch->stack = stack = keep_stack(follower->keeper, stack);
	}
}

/* For the time in which the waker was not recorded. part has the waker's name as its stack. */
static void add_unexplained(struct follower *follower, struct charge part, uint64_t start,
			    uint64_t end)
{
	if (start >= end)
		return;
	part.time = start;
	part.duration = end - start;
	charge_list_add(&follower->parts, &part, follower->keeps_times);
}

static void open_wait(struct follower *follower, struct charge wait, const struct waker *waker,
		      unsigned chain_length);

static void add_stretch(struct follower *follower, const struct charge *part,
			struct account *account, const struct stretch *stretch,
			unsigned chain_length)
{
	if (stretch->waker && stretch->state != THREAD_RUNNABLE &&
	    chain_length < MOST_WAKERS_IN_CHAIN)
		open_wait(follower, *part, stretch->waker, chain_length + 1);
	else
		charge_list_add(part->stack ? &follower->parts : &account->unsampled, part,
				follower->keeps_times);
}

static void open_wait(struct follower *follower, struct charge wait, const struct waker *waker,
		      unsigned chain_length)
{
	struct account *account = waker->account;
	uint64_t done = wait.time, end = wait.time + wait.duration;
	const struct stack_pile *above_waker;

	wait.above = keep_pile(follower->keeper, wait.stack, wait.above);
	wait.stack = waker->label;
	above_waker = keep_pile(follower->keeper, waker->label, wait.above);
	for (size_t i = account ? find_stretch(account, done) : 0;
	     account && i < account->history.count && account->history.items[i].start < end; i++) {
		const struct stretch *stretch = &account->history.items[i];
		struct charge part = wait;

		add_unexplained(follower, wait, done, stretch->start);
		part.time = MAX(done, stretch->start);
		done = MIN(end, stretch->end);
		part.duration = done - part.time;
		part.above = above_waker;
		part.stack = stretch->stack;
		part.state = stretch->state;
		add_stretch(follower, &part, account, stretch, chain_length);
	}
	add_unexplained(follower, wait, done, end);
}

void follower_open(struct follower *follower, const struct charge *wait, const struct waker *waker)
{
	struct charge kept = *wait;

	if (follower->has_forgotten && waker->account && wait->time < follower->first_time)
		follower->forgotten_waiting +=
			MIN(wait->duration, follower->first_time - wait->time);
	kept.stack = keep_stack(follower->keeper, wait->stack);
	charge_list_empty(&follower->parts);
	open_wait(follower, kept, waker, 1);
}

void follower_free(struct follower *follower)
{
	vector_for_each(account, &follower->accounts)
		vector_free(&(*account)->history);
	vector_free(&follower->accounts);
	charge_list_free(&follower->parts);
}
