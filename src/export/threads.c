#include "export/threads.h"

static int compare_times(const void *left, const void *right)
{
	const struct timed_sample *a = *(const struct timed_sample *const *)left;
	const struct timed_sample *b = *(const struct timed_sample *const *)right;

	return COMPARE(a->time, b->time) ?: COMPARE(a, b);
}

/* A thread may go on through several recordings, whose names need not be in the order of time. */
static void put_in_order(const struct profile *profile, struct thread_timeline *thread)
{
	vector_sort(&thread->timed_samples, compare_times);
	thread->task =
		profile->tasks
			.items[profile->tallies.items[(*vector_last(&thread->timed_samples))->tally]
				       .task];
}

static struct thread_timeline *intern_thread(struct thread_timelines *threads, struct table *by_ids,
					     const struct profile_task *task)
{
	uint64_t ids = hash_combine(process_number(task), thread_number(task));
	struct thread_timeline *thread = table_get(by_ids, ids);

	if (!thread) {
		thread = NEW(struct thread_timeline);
		table_put(by_ids, ids, thread);
		vector_push(&threads->all, thread);
	}
	return thread;
}

struct thread_timelines thread_timelines_split(const struct profile *profile,
					       const struct profile_event *event)
{
	/* 1 + a task, or 0 for another event. Unlike the tallies, these fit in the cache. */
	AUTO_FREE uint32_t *tasks = must_zalloc(profile->tallies.count, sizeof(uint32_t));
	AUTO_FREE struct thread_timeline **by_task =
		must_zalloc(profile->tasks.count, sizeof(struct thread_timeline *));
	struct thread_timelines threads = { 0 };
	struct table by_ids = { 0 };

	for (size_t i = 0; i < profile->tallies.count; i++) {
		if (profile->tallies.items[i].event == event->id)
			tasks[i] = 1 + profile->tallies.items[i].task;
	}
	vector_for_each(timed, &profile->timeline) {
		uint32_t task = tasks[timed->tally];

		if (!task--)
			continue;
		if (!by_task[task])
			by_task[task] =
				intern_thread(&threads, &by_ids, profile->tasks.items[task]);
		by_task[task]->task = profile->tasks.items[task];
		vector_push(&by_task[task]->timed_samples, timed);
	}
	table_free(&by_ids);
	for (size_t i = 0; profile->recordings.count > 1 && i < threads.all.count; i++)
		put_in_order(profile, threads.all.items[i]);
	return threads;
}

void thread_timelines_free(struct thread_timelines *threads)
{
	vector_for_each(thread, &threads->all) {
		vector_free(&(*thread)->timed_samples);
		free(*thread);
	}
	vector_free(&threads->all);
}
