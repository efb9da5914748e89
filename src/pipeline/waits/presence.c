#include "pipeline/waits/presence.h"

struct watched_thread *presence_thread(struct presence *presence, int32_t tid)
{
	struct watched_thread *thread = roster_find(&presence->roster, tid);

	if (!thread) {
		thread = roster_add(&presence->roster, tid);
		life_begin(&thread->life, &presence->context, presence->first_time, THREAD_WAITING);
		thread->life.losses_before_now = 0;
	}
	return thread;
}

struct watched_thread *presence_writer(struct presence *presence, const struct entry *entry)
{
	struct watched_thread *thread;
	struct life *life;

	if (entry->task->tid <= 0)
		return NULL;
	thread = presence_thread(presence, entry->task->tid);
	life = &thread->life;
	if (!life->account.task)
		life->account.task = entry->task;
	if (life->phase == LIFE_UNSEEN && presence->source->omits_open_waits) {
		presence->omitted_waiting +=
			entry->record.time - MIN(life->now.start, entry->record.time);
		life_begin(life, &presence->context, entry->record.time, THREAD_WAITING);
	}
	return life->phase == LIFE_OVER ? NULL : thread;
}

static struct arrival *arrival_at(struct presence *presence, uint32_t cpu)
{
	if (cpu >= MOST_WATCHED_CPUS)
		return NULL;
	while (presence->arrivals.count <= cpu)
		vector_add(&presence->arrivals);
	return &presence->arrivals.items[cpu];
}

void presence_switch_in(struct presence *presence, struct watched_thread *thread, uint64_t time,
			uint32_t cpu)
{
	struct life *life = &thread->life;

	if (life_is_running(life) && time > life->now.start + SWITCH_DURATION)
		life_lose_track(life, &presence->context, time);
	life_run(life, &presence->context, time, cpu);
	thread->announcer = NULL;
}

/* perf turns on one CPU after the other, so the switch before a CPU's first is never recorded. */
static bool expects_no_arrival(const struct presence *presence, const struct arrival *arrival)
{
	return presence->source->clock == CLOCKED_BY_NEXT_SAMPLE ||
	       (presence->source->clock == CLOCKED_BY_TRACEPOINT && arrival && !arrival->time);
}

/* For a thread that wrote a record while it was thought to be off the CPU. */
static void explain_presence(struct presence *presence, struct watched_thread *thread,
			     const struct record *record, bool is_leaving)
{
	struct arrival *arrival = arrival_at(presence, record->cpu);
	struct life *life = &thread->life;

	if (arrival && arrival->is_pending && arrival->time >= life->now.start &&
	    (arrival->kernel_tid == record->tid || presence->roster.is_in_container)) {
		life_run(life, &presence->context, arrival->time, record->cpu);
		arrival->is_pending = false;
	} else if (arrival && arrival->time && !arrival->kernel_tid &&
		   life->woken_at >= life->now.start) {
		/* Some kernels record nothing for the idle task. An idle CPU takes a thread at
		 * once. */
		life_run(life, &presence->context, MAX(life->woken_at, arrival->time), record->cpu);
	} else if (life->phase == LIFE_UNSEEN && life->now.state == THREAD_WAITING &&
		   !life->woken_at) {
		life_assume_running(life);
	} else if (is_leaving && !expects_no_arrival(presence, arrival)) {
		life_lose_track(life, &presence->context, record->time);
	}
}

void presence_see_on_cpu(struct presence *presence, struct watched_thread *thread,
			 const struct entry *entry, bool is_leaving)
{
	if (!life_is_running(&thread->life))
		explain_presence(presence, thread, &entry->record, is_leaving);
	life_run(&thread->life, &presence->context, entry->record.time, entry->record.cpu);
	thread->life.account.task = entry->task;
	thread->announcer = NULL;
}

void presence_arrive(struct presence *presence, const struct record *record, int32_t kernel_tid)
{
	struct watched_thread *thread = roster_find_by_kernel_tid(&presence->roster, kernel_tid);
	struct arrival *arrival = arrival_at(presence, record->cpu);
	bool is_named = thread && thread->life.account.task;

	if (is_named && thread->life.phase != LIFE_OVER)
		presence_switch_in(presence, thread, record->time, record->cpu);
	if (arrival)
		*arrival = (struct arrival){ record->time, kernel_tid, kernel_tid && !is_named };
}

void presence_begin_thread(struct presence *presence, const struct record *record,
			   enum thread_state state)
{
	struct watched_thread *old = roster_find(&presence->roster, record->tid);

	if (old)
		life_end(&old->life, &presence->context, old->life.now.start);
	life_begin(&roster_add(&presence->roster, record->tid)->life, &presence->context,
		   record->time, state);
}

void presence_name_last_arrivals(struct presence *presence, struct machine *machine)
{
	for (uint32_t cpu = 0; cpu < presence->arrivals.count; cpu++) {
		const struct arrival *arrival = &presence->arrivals.items[cpu];
		struct watched_thread *thread;

		if (!arrival->is_pending || presence->roster.is_in_container)
			continue;
		thread = presence_thread(presence, arrival->kernel_tid);
		if (thread->life.phase == LIFE_OVER)
			continue;
		thread->life.account.task = machine_task(machine, -1, arrival->kernel_tid);
		presence_switch_in(presence, thread, arrival->time, cpu);
	}
	presence->arrivals.count = 0;
}
