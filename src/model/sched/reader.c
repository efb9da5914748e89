#include "model/sched/reader.h"

#include <stdio.h>

static uint32_t recorded_cpu_count(const struct recording_info *info)
{
	struct cursor counts = recording_feature(info, FEATURE_CPU_COUNT);
	uint32_t available = cursor_u32(&counts);

	return available <= MOST_CPUS ? available : 0;
}

bool sched_reader_init(struct sched_reader *reader, const struct recording_info *info,
		       struct error *err)
{
	const uint64_t needed = SAMPLE_TIME | SAMPLE_CPU;
	bool has_switches = false;

	*reader = (struct sched_reader){ .decoder = scheduler_decoder_new(info),
					 .cpu_count = recorded_cpu_count(info) };
	vector_for_each(event, &info->events) {
		if (!scheduler_can_decode(reader->decoder, *event) ||
		    ((*event)->attr.sample_type & needed) != needed)
			continue;
		has_switches |= scheduler_kind_of(*event) == SCHEDULER_SWITCH;
		reader->has_wakings |= scheduler_kind_of(*event) == SCHEDULER_WAKING;
	}
	return has_switches ||
	       error_set(err, ERROR_NO_DATA,
			 "%s has no sched:sched_switch with its fields, time and CPU; record with "
			 "`perf sched record -- PROGRAM`",
			 info->path);
}

void sched_reader_free(struct sched_reader *reader)
{
	scheduler_decoder_free(reader->decoder);
	vector_free(&reader->threads);
	table_free(&reader->by_kernel_tid);
	arena_free(&reader->arena);
}

static struct sched_thread *find_thread(struct sched_reader *reader, int32_t kernel_tid)
{
	struct sched_thread *thread = table_get(&reader->by_kernel_tid, (uint32_t)kernel_tid);

	if (thread)
		return thread;
	thread = arena_alloc(&reader->arena, sizeof(*thread));
	*thread = (struct sched_thread){
		.id = (uint32_t)reader->threads.count,
		.is_idle = !kernel_tid,
		.task = { kernel_tid ? -1 : 0, kernel_tid,
			  .comm = kernel_tid ? thread->payload_name : "swapper" },
		.is_named = !kernel_tid,
		.parent = -1,
		.priority = -1,
	};
	vector_push(&reader->threads, thread);
	table_put(&reader->by_kernel_tid, (uint32_t)kernel_tid, thread);
	return thread;
}

static void adopt_task(struct sched_thread *thread, struct task task)
{
	char placeholder[TASK_NAME_SIZE];

	snprintf(placeholder, sizeof(placeholder), ":%d", task.tid);
	if (string_equals(task.comm, placeholder))
		task.comm = thread->task.comm;
	else
		thread->is_named = true;
	thread->task = task;
}

static void read_task_record(struct sched_reader *reader, const struct entry *entry)
{
	const struct record *record = &entry->record;
	struct sched_thread *thread;

	if (reader->is_in_container || record->tid <= 0)
		return;
	thread = table_get(&reader->by_kernel_tid, (uint32_t)record->tid);
	if (thread && record->kind == RECORD_FORK && !record->task.is_synthesized)
		table_remove(&reader->by_kernel_tid, hash_number((uint32_t)record->tid), thread);
	thread = find_thread(reader, record->tid);
	adopt_task(thread, (struct task){ record->pid, record->tid, .comm = entry->task->comm });
	if (record->kind == RECORD_FORK)
		thread->parent = record->task.parent_tid;
}

/* What records have said so far was said of other threads than the kernel means by those tids. */
static void enter_container(struct sched_reader *reader)
{
	reader->is_in_container = true;
	vector_for_each(item, &reader->threads) {
		struct sched_thread *thread = *item;

		if (thread->is_idle)
			continue;
		thread->task = (struct task){ -1, thread->task.tid, .comm = thread->payload_name };
		thread->is_named = false;
		thread->parent = -1;
	}
}

/* Records give tid -1 to a thread that has exited, and 0 to one outside the container. */
static struct sched_thread *find_running(struct sched_reader *reader, const struct entry *entry,
					 int32_t kernel_tid)
{
	struct sched_thread *thread = find_thread(reader, kernel_tid);

	if (thread->last_seen_as == entry->task || entry->task->tid < 0 || thread->is_idle)
		return thread;
	if (entry->task->tid != kernel_tid && !reader->is_in_container)
		enter_container(reader);
	thread->last_seen_as = entry->task;
	if (entry->task->tid)
		adopt_task(thread, *entry->task);
	return thread;
}

static struct sched_thread *find_mentioned(struct sched_reader *reader,
					   const struct scheduled_task *task)
{
	struct sched_thread *thread = find_thread(reader, task->tid);

	if (!thread->is_named && task->comm.size) {
		size_t size = MIN(task->comm.size, TASK_NAME_SIZE);

		memcpy(thread->payload_name, task->comm.data, size);
		thread->payload_name[size] = '\0';
	}
	return thread;
}

bool sched_reader_take(struct sched_reader *reader, const struct entry *entry,
		       struct sched_event *out)
{
	const struct record *record = &entry->record;
	struct scheduler_event *payload = &out->payload;
	struct sched_thread *subject, *next = NULL;

	if (SCHED_RECORD_KINDS >> record->kind & 1)
		read_task_record(reader, entry);
	if (record->kind != RECORD_SAMPLE || record->cpu >= MOST_CPUS ||
	    !scheduler_decode(reader->decoder, record->event, entry->sample.raw, payload) ||
	    (payload->kind == SCHEDULER_WAKEUP && reader->has_wakings))
		return false;
	if (payload->kind == SCHEDULER_WAKEUP || payload->kind == SCHEDULER_WAKEUP_NEW)
		payload->kind = SCHEDULER_WAKING;
	reader->cpu_count = MAX(reader->cpu_count, record->cpu + 1);
	out->time = record->time;
	out->cpu = record->cpu;
	out->running = find_running(reader, entry, payload->running_tid);
	out->subject = subject = find_mentioned(reader, &payload->task);
	if (payload->kind != SCHEDULER_RUNTIME)
		subject->priority = payload->task.priority;
	if (payload->kind == SCHEDULER_SWITCH) {
		next = find_mentioned(reader, &payload->next);
		next->priority = payload->next.priority;
	}
	out->next = next;
	return true;
}
