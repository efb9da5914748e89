#include "export/threads.h"

struct thread_timelines thread_timelines_split(const struct profile *profile,
					       const struct profile_event *event)
{
	struct thread_timelines threads = { 0 };
	struct table by_ids = { 0 };

	vector_for_each(timed, &profile->timeline) {
		const struct tally *tally = &profile->tallies.items[timed->tally];
		const struct profile_task *task = profile->tasks.items[tally->task];
		uint64_t ids = hash_combine(process_number(task), thread_number(task));
		struct thread_timeline *thread = table_get(&by_ids, ids);

		if (tally->event != event->id)
			continue;
		if (!thread) {
			thread = NEW(struct thread_timeline);
			table_put(&by_ids, ids, thread);
			vector_push(&threads.all, thread);
		}
		thread->task = task;
		vector_push(&thread->timed_samples, timed);
	}
	table_free(&by_ids);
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
