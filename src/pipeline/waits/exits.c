#include "pipeline/waits/exits.h"

#include "base/clock.h"
#include "unwind/frame_name.h"

/* A wait that could have other ends is put down to an exit only if it ends this soon after. */
#define PROMPTLY (2 * NANOSECONDS_PER_MILLISECOND)

struct thread_exit {
	uint64_t time;
	struct account *account;
};

/* A function that threads wait in, and the exit that can end such a wait. */
struct exit_clue {
	const char *part_of_name;
	bool awaits_child; /* Rather than a thread of its own process. */
	bool has_other_ends;
};

static const struct exit_clue clues[] = {
	{ "pthread_join", false, false },
	{ "pthread_clockjoin", false, false },
	{ "pthread_timedjoin", false, false },
	{ "kernel_wait", true, false },
	{ "wait4", true, false },
	{ "waitid", true, false },
	/* Frame pointers skip the C library's functions, so a join may show only as a futex. */
	{ "futex", false, true },
	{ "pipe_read", true, true },
};

static void remember(struct exit_table *exits, struct table *by_pid, int32_t pid,
		     struct thread_exit exit)
{
	struct thread_exit *latest = table_get(by_pid, (uint32_t)pid);

	if (latest)
		*latest = exit;
	else
		table_put(by_pid, (uint32_t)pid, arena_copy(&exits->arena, &exit, sizeof(exit)));
}

void exit_table_add(struct exit_table *exits, const struct record *record, struct account *account)
{
	struct thread_exit exit = { record->time, account };

	if (record->tid == record->pid)
		remember(exits, &exits->children, record->task.parent_pid, exit);
	else
		remember(exits, &exits->threads, record->pid, exit);
}

static const struct thread_exit *exit_during(const struct table *by_pid, const struct life *waiter)
{
	const struct thread_exit *exit = table_get(by_pid, (uint32_t)waiter->account.task->pid);

	return exit && exit->time >= waiter->now.start ? exit : NULL;
}

const struct waker *exit_table_find_waker(const struct exit_table *exits,
					  struct waker_table *wakers, const struct life *waiter,
					  uint64_t time)
{
	const struct thread_exit *thread = exit_during(&exits->threads, waiter);
	const struct thread_exit *child = exit_during(&exits->children, waiter);

	for (size_t i = 0; (thread || child) && i < waiter->now.stack->depth; i++) {
		struct frame_name name;

		frame_name_find(waiter->now.stack->steps[i].frame, NAME_SYMBOL, &name);
		for (size_t j = 0; name.symbol && j < ARRAY_SIZE(clues); j++) {
			const struct thread_exit *exit = clues[j].awaits_child ? child : thread;

			if (exit && (!clues[j].has_other_ends || time <= exit->time + PROMPTLY) &&
			    strstr(name.symbol->name, clues[j].part_of_name))
				return waker_of_exit(wakers, exit->account);
		}
	}
	return NULL;
}

void exit_table_free(struct exit_table *exits)
{
	table_free(&exits->threads);
	table_free(&exits->children);
	arena_free(&exits->arena);
}
