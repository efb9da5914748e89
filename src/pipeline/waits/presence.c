#include "pipeline/waits/presence.h"

struct watched_thread *presence_thread(struct tracker *tracker, int32_t tid)
{
	struct watched_thread *thread = roster_find(&tracker->roster, tid);

	if (!thread) {
		thread = roster_add(&tracker->roster, tid);
		life_begin(&thread->life, &tracker->context, tracker->first_time, THREAD_WAITING);
		thread->life.losses_before_now = 0;
	}
	return thread;
}

struct watched_thread *presence_writer(struct tracker *tracker, const struct entry *entry)
{
	struct watched_thread *thread;
	struct life *life;

	if (entry->task->tid <= 0)
		return NULL;
	thread = presence_thread(tracker, entry->task->tid);
	life = &thread->life;
	if (!life->account.task)
		life->account.task = entry->task;
	if (life->phase == LIFE_UNSEEN && tracker->source->omits_open_waits) {
		tracker->omitted_waiting +=
			entry->record.time - MIN(life->now.start, entry->record.time);
		life_begin(life, &tracker->context, entry->record.time, THREAD_WAITING);
	}
	return life->phase == LIFE_OVER ? NULL : thread;
}

static struct arrival *arrival_at(struct tracker *tracker, uint32_t cpu)
{
	if (cpu >= MOST_WATCHED_CPUS)
		return NULL;
	while (tracker->arrivals.count <= cpu)
		vector_add(&tracker->arrivals);
	return &tracker->arrivals.items[cpu];
}

void presence_switch_in(struct tracker *tracker, struct watched_thread *thread, uint64_t time,
			uint32_t cpu)
{
	struct life *life = &thread->life;

	if (life_is_running(life) && time > life->now.start + SWITCH_DURATION)
		life_lose_track(life, &tracker->context, time);
	life_run(life, &tracker->context, time, cpu);
	thread->announcer = NULL;
}

/* For a thread that wrote a record while it was thought to be off the CPU. */
static void explain_presence(struct tracker *tracker, struct watched_thread *thread,
			     const struct record *record, bool is_leaving)
{
	struct arrival *arrival = arrival_at(tracker, record->cpu);
	struct life *life = &thread->life;

	if (arrival && arrival->is_pending && arrival->time >= life->now.start &&
	    (arrival->kernel_tid == record->tid || tracker->roster.is_in_container)) {
		life_run(life, &tracker->context, arrival->time, record->cpu);
		arrival->is_pending = false;
	} else if (arrival && arrival->time && !arrival->kernel_tid &&
		   life->woken_at >= life->now.start) {
		/* Some kernels record nothing for the idle task. An idle CPU takes a thread at
		 * once. */
		life_run(life, &tracker->context, MAX(life->woken_at, arrival->time), record->cpu);
	} else if (life->phase == LIFE_UNSEEN && life->now.state == THREAD_WAITING &&
		   !life->woken_at) {
		life_assume_running(life);
	} else if (is_leaving && tracker->source->clock != CLOCKED_BY_NEXT_SAMPLE) {
		life_lose_track(life, &tracker->context, record->time);
	}
}

void presence_see_on_cpu(struct tracker *tracker, struct watched_thread *thread,
			 const struct entry *entry, bool is_leaving)
{
	if (!life_is_running(&thread->life))
		explain_presence(tracker, thread, &entry->record, is_leaving);
	life_run(&thread->life, &tracker->context, entry->record.time, entry->record.cpu);
	thread->life.account.task = entry->task;
	thread->announcer = NULL;
}

void presence_arrive(struct tracker *tracker, const struct record *record, int32_t kernel_tid)
{
	struct watched_thread *thread = roster_find_by_kernel_tid(&tracker->roster, kernel_tid);
	struct arrival *arrival = arrival_at(tracker, record->cpu);
	bool is_named = thread && thread->life.account.task;

	if (is_named && thread->life.phase != LIFE_OVER)
		presence_switch_in(tracker, thread, record->time, record->cpu);
	if (arrival)
		*arrival = (struct arrival){ record->time, kernel_tid, kernel_tid && !is_named };
}

void presence_begin_thread(struct tracker *tracker, const struct record *record,
			   enum thread_state state)
{
	struct watched_thread *old = roster_find(&tracker->roster, record->tid);

	if (old)
		life_end(&old->life, &tracker->context, old->life.now.start);
	life_begin(&roster_add(&tracker->roster, record->tid)->life, &tracker->context,
		   record->time, state);
}

void presence_name_last_arrivals(struct tracker *tracker, struct machine *machine)
{
	for (uint32_t cpu = 0; cpu < tracker->arrivals.count; cpu++) {
		const struct arrival *arrival = &tracker->arrivals.items[cpu];
		struct watched_thread *thread;

		if (!arrival->is_pending || tracker->roster.is_in_container)
			continue;
		thread = presence_thread(tracker, arrival->kernel_tid);
		if (thread->life.phase == LIFE_OVER)
			continue;
		thread->life.account.task = machine_task(machine, -1, arrival->kernel_tid);
		presence_switch_in(tracker, thread, arrival->time, cpu);
	}
	tracker->arrivals.count = 0;
}
