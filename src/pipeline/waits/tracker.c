#include "pipeline/waits/tracker.h"

/* perf gives the waits that it has added up a time from here on. */
#define TIME_OF_SUMS (UINT64_MAX << 32)
#define LIVES_PER_BATCH 64

void tracker_init(struct tracker *tracker, const struct wait_source *source, struct ledger *ledger,
		  struct stack_keeper *keeper)
{
	const struct wait_options *options = &ledger->output->session->options.waits;

	*tracker = (struct tracker){
		.presence.source = source,
		.names_wakers = options->follows || options->names_wakers ||
				ledger->output->demand.timeline,
		.presence.context = { .ledger = ledger,
				      .splits_waits = wait_output_is_detailed(ledger->output),
				      .no_stack_label =
					      keep_label(keeper, "[off CPU, no stack]", true),
				      .gap_label = keep_label(keeper, "[records lost]", true),
				      .counts_running = !source->weighs_periods },
	};
	waker_table_init(&tracker->wakers, keeper);
}

void tracker_free(struct tracker *tracker)
{
	losses_free(&tracker->presence.context.losses);
	roster_free(&tracker->presence.roster);
	waker_table_free(&tracker->wakers);
	exit_table_free(&tracker->exits);
	vector_free(&tracker->presence.arrivals);
}

/* The sample's period stands for its time. It ends when the sample is taken. */
static void charge_period(struct tracker *tracker, const struct entry *entry,
			  const struct stack_view *stack, enum thread_state state,
			  uint64_t duration)
{
	uint64_t end = MAX(entry->record.time, duration);
	struct account account = { .task = entry->task };

	ledger_add_stretch(
		tracker->presence.context.ledger, &account,
		&(struct stretch){ end - duration, end, stack, NULL, entry->record.cpu, state });
}

/* An interrupt that cannot be masked may sample a thread in the middle of its switch. */
static bool is_amid_switch(const struct tracker *tracker, const struct life *life,
			   const struct record *record)
{
	return life->phase == LIFE_RECORDED && !life_is_running(life) &&
	       record->time < life->now.start + SWITCH_DURATION &&
	       tracker->presence.source->clock != CLOCKED_BY_NEXT_SAMPLE;
}

static void read_cpu_sample(struct tracker *tracker, const struct batch *batch,
			    const struct entry *entry)
{
	const struct record *record = &entry->record;
	struct stack_view stack = stack_view_of(batch, entry);
	struct watched_thread *thread = presence_writer(&tracker->presence, entry);

	if (!thread)
		return;
	if (tracker->presence.source->weighs_periods)
		charge_period(tracker, entry, &stack, THREAD_RUNNING,
			      sample_duration(record->event, record->sample.period));
	if (tracker->presence.source->clock == CLOCKED_BY_RECORDER)
		return;
	if (!is_amid_switch(tracker, &thread->life, record))
		presence_see_on_cpu(&tracker->presence, thread, entry, false);
	if (tracker->presence.source->clock == CLOCKED_BY_NEXT_SAMPLE)
		life_set_stack(&thread->life, &stack);
	else
		ledger_add_sample(tracker->presence.context.ledger, &thread->life.account, &stack);
}

static void read_finished_wait(struct tracker *tracker, const struct batch *batch,
			       const struct entry *entry)
{
	const struct record *record = &entry->record;
	struct stack_view view = stack_view_of_wait(batch, entry);
	const struct stack_view *stack = entry->sample.ip || view.depth > 1
						 ? &view
						 : tracker->presence.context.no_stack_label;

	if (record->time && record->time < TIME_OF_SUMS)
		charge_period(tracker, entry, stack, THREAD_SLEEPING, record->sample.period);
	else
		ledger_add_sum(tracker->presence.context.ledger, entry->task, stack,
			       record->sample.period);
}

static enum thread_state state_of_letter(char letter)
{
	if (letter == 'R')
		return THREAD_RUNNABLE;
	return letter == 'D' ? THREAD_UNINTERRUPTIBLE : THREAD_SLEEPING;
}

/* Up to three records tell of one switch: two kinds of sample, then the switch record. */
static void read_departure(struct tracker *tracker, const struct batch *batch,
			   const struct entry *entry, const struct scheduler_event *payload)
{
	struct watched_thread *thread = presence_writer(&tracker->presence, entry);
	const struct event *event = entry->record.event;
	struct life *life;

	if (!thread)
		return;
	life = &thread->life;
	if (payload)
		roster_learn_kernel_tid(&tracker->presence.roster, entry->task->tid,
					payload->task.tid);
	if (!thread->announcer || thread->announcer == event ||
	    entry->record.time > life->now.start + SWITCH_DURATION) {
		presence_see_on_cpu(&tracker->presence, thread, entry, true);
		life_leave_cpu(life, &tracker->presence.context, THREAD_WAITING);
	}
	thread->announcer = event;
	if (life->now.stack != &life->stack &&
	    (event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER))) {
		struct stack_view stack = stack_view_of_wait(batch, entry);

		life_set_stack(life, &stack);
	}
	if (!payload)
		return;
	life->now.state = state_of_letter(payload->state);
	if (strchr("XZx", payload->state))
		life_end(life, &tracker->presence.context, entry->record.time);
}

static void read_switch_sample(struct tracker *tracker, const struct batch *batch,
			       const struct entry *entry)
{
	struct scheduler_event payload;
	bool has_payload = scheduler_decode(tracker->presence.source->decoder, entry->record.event,
					    entry->sample.raw, &payload);

	read_departure(tracker, batch, entry, has_payload ? &payload : NULL);
	if (has_payload && tracker->presence.source->clock == CLOCKED_BY_TRACEPOINT)
		presence_arrive(&tracker->presence, &entry->record, payload.next.tid);
}

/* There is one for every switch and it is rarely needed, so it comes undecoded. */
static void read_runtime(struct tracker *tracker, const struct entry *entry)
{
	struct watched_thread *thread = roster_find(&tracker->presence.roster, entry->task->tid);
	const struct record *record = &entry->record;
	struct scheduler_event payload;
	struct sample sample;

	if (thread && thread->life.phase == LIFE_RECORDED && !life_is_running(&thread->life) &&
	    sample_decode(record->event, &record->sample, &sample) &&
	    scheduler_decode(tracker->presence.source->decoder, record->event, sample.raw,
			     &payload) &&
	    payload.task.tid == payload.running_tid)
		presence_switch_in(&tracker->presence, thread,
				   record->time - MIN(payload.runtime, record->time), record->cpu);
}

/* When the exit's wake-up came is not known, so all of the wait stays a sleep. */
static void guess_waker(struct tracker *tracker, struct life *life, uint64_t time)
{
	const struct waker *waker;

	if (life->now.state != THREAD_SLEEPING || life_is_woken(life))
		return;
	waker = exit_table_find_waker(&tracker->exits, &tracker->wakers, life, time);
	if (waker)
		life_wake(life, time, waker);
}

static void read_switch_record(struct tracker *tracker, const struct entry *entry)
{
	const struct record *record = &entry->record;
	struct watched_thread *thread = presence_writer(&tracker->presence, entry);

	if (!thread)
		return;
	if (!record->context_switch.is_out) {
		guess_waker(tracker, &thread->life, record->time);
		presence_switch_in(&tracker->presence, thread, record->time, record->cpu);
		thread->life.account.task = entry->task;
		return;
	}
	tracker->unsampled_switches += !thread->announcer;
	if (!thread->announcer ||
	    thread->life.losses_before_now != losses_count(&tracker->presence.context.losses)) {
		presence_see_on_cpu(&tracker->presence, thread, entry, true);
		life_leave_cpu(&thread->life, &tracker->presence.context, THREAD_WAITING);
	}
	if (thread->life.now.state == THREAD_WAITING)
		thread->life.now.state =
			record->context_switch.is_preempted ? THREAD_RUNNABLE : THREAD_SLEEPING;
	thread->announcer = NULL;
}

/* A wake-up is also recorded for the thread that is woken, so its writer may be any at all. */
static const struct waker *find_waker(struct tracker *tracker, const struct batch *batch,
				      const struct entry *entry,
				      const struct scheduler_event *payload)
{
	struct watched_thread *thread;

	if (!tracker->names_wakers || payload->kind != SCHEDULER_WAKING)
		return NULL;
	if (payload->is_in_interrupt || !payload->running_tid) {
		struct stack_view stack = stack_view_of(batch, entry);

		return waker_of_interrupt(&tracker->wakers, &stack);
	}
	thread = entry->task->tid > 0 ? presence_thread(&tracker->presence, entry->task->tid)
				      : roster_find_by_kernel_tid(&tracker->presence.roster,
								  payload->running_tid);
	if (entry->task->tid <= 0)
		return thread && thread->life.account.task
			       ? waker_of_thread(&tracker->wakers, thread->life.account.task,
						 &thread->life.account)
			       : NULL;
	/* Its history must reach up to now. */
	if (tracker->presence.context.ledger->follows &&
	    (life_is_running(&thread->life) ||
	     tracker->presence.source->clock == CLOCKED_BY_TRACEPOINT) &&
	    presence_writer(&tracker->presence, entry))
		presence_see_on_cpu(&tracker->presence, thread, entry, false);
	return waker_of_thread(&tracker->wakers, entry->task, &thread->life.account);
}

static void read_wakeup(struct tracker *tracker, const struct batch *batch,
			const struct entry *entry)
{
	struct scheduler_event payload;
	struct watched_thread *woken;

	if (!scheduler_decode(tracker->presence.source->decoder, entry->record.event,
			      entry->sample.raw, &payload))
		return;
	woken = tracker->presence.roster.is_in_container
			? roster_find_by_kernel_tid(&tracker->presence.roster, payload.task.tid)
			: presence_thread(&tracker->presence, payload.task.tid);
	if (woken)
		life_wake(&woken->life, entry->record.time,
			  find_waker(tracker, batch, entry, &payload));
}

/* A change of name or program, or an exit. */
static void read_task_record(struct tracker *tracker, const struct entry *entry)
{
	const struct record *record = &entry->record;
	struct watched_thread *thread = roster_find(&tracker->presence.roster, record->tid);
	bool is_exec = record->kind == RECORD_COMM && record->comm.is_exec;

	/* An exec in another thread ends the leader, then takes its tid. */
	if (is_exec && thread && thread->life.phase == LIFE_OVER)
		presence_begin_thread(&tracker->presence, record, THREAD_WAITING);
	if (entry->task->tid == record->tid &&
	    (thread = presence_writer(&tracker->presence, entry)))
		presence_see_on_cpu(&tracker->presence, thread, entry, false);
	if (thread && record->kind == RECORD_EXIT && thread->life.account.task &&
	    tracker->names_wakers && tracker->presence.source->has_wakers)
		exit_table_add(&tracker->exits, record, &thread->life.account);
	if (thread && record->kind == RECORD_EXIT)
		life_end(&thread->life, &tracker->presence.context, record->time);
	else if (thread && is_exec)
		ledger_give_up_running(tracker->presence.context.ledger, &thread->life.account);
}

static void read_sample(struct tracker *tracker, const struct batch *batch,
			const struct entry *entry)
{
	switch (tracker->presence.source->roles.items[entry->record.event->index]) {
	case ROLE_ON_CPU:
		read_cpu_sample(tracker, batch, entry);
		break;
	case ROLE_LEAVES_CPU:
		read_switch_sample(tracker, batch, entry);
		break;
	case ROLE_WAKES:
		read_wakeup(tracker, batch, entry);
		break;
	case ROLE_HAS_RUN:
		read_runtime(tracker, entry);
		break;
	case ROLE_HAS_WAITED:
		read_finished_wait(tracker, batch, entry);
		break;
	case ROLE_NONE:
		break;
	}
}

static void read_other(struct tracker *tracker, const struct entry *entry)
{
	const struct record *record = &entry->record;

	if (record->kind == RECORD_SWITCH)
		read_switch_record(tracker, entry);
	else if (record->kind == RECORD_LOST)
		losses_add(&tracker->presence.context.losses, record->cpu);
	else if (record->kind == RECORD_FORK && !record->task.is_synthesized)
		presence_begin_thread(&tracker->presence, record, THREAD_RUNNABLE);
	else if (record->kind == RECORD_COMM || record->kind == RECORD_EXIT)
		read_task_record(tracker, entry);
}

void tracker_read(struct tracker *tracker, const struct batch *batch, const struct entry *entry)
{
	const struct record *record = &entry->record;

	if (record->kind == RECORD_SAMPLE &&
	    tracker->presence.source->roles.items[record->event->index] == ROLE_NONE)
		return;
	/* The tracepoints are turned on after the records about tasks, and no switch is seen until
	 * then. */
	if (tracker->presence.source->clock == CLOCKED_BY_TRACEPOINT &&
	    !tracker->presence.first_time && record->kind != RECORD_SAMPLE)
		return;
	/* What the recorder makes up about threads that are older than it has the time 0. */
	if (record->time && record->time < TIME_OF_SUMS) {
		tracker->presence.first_time =
			tracker->presence.first_time ? tracker->presence.first_time : record->time;
		tracker->last_time = MAX(tracker->last_time, record->time);
	}
	if (record->kind == RECORD_SAMPLE)
		read_sample(tracker, batch, entry);
	else if (record->time && tracker->presence.source->clock != CLOCKED_BY_RECORDER)
		read_other(tracker, entry);
	losses_note_record(&tracker->presence.context.losses, record->cpu, record->time);
}

bool tracker_end_some(struct tracker *tracker, struct machine *machine)
{
	presence_name_last_arrivals(&tracker->presence, machine);
	for (size_t left = LIVES_PER_BATCH;
	     left && tracker->ended_count < tracker->presence.roster.all.count; left--) {
		struct life *life =
			&tracker->presence.roster.all.items[tracker->ended_count++]->life;
		bool is_omitted =
			tracker->presence.source->omits_open_waits && life->phase == LIFE_RECORDED;

		if (is_omitted && !life_is_running(life))
			tracker->presence.omitted_waiting +=
				tracker->last_time - MIN(life->now.start, tracker->last_time);
		life_end(life, &tracker->presence.context,
			 is_omitted ? life->now.start : tracker->last_time);
	}
	return tracker->ended_count < tracker->presence.roster.all.count;
}
