#include "process/machine.h"

#include <stdio.h>

#include "perfdata/sample.h"
#include "process/mappings.h"
#include "process/thread_name.h"
#include "process/user_memory.h"

/* A thread is still sampled on its way out, so the last few that exited are kept. */
#define EXITED_THREADS_KEPT 512

struct process {
	struct user_memory memory;
	uint32_t pid_reuses;
	size_t holders;
};

struct thread {
	const struct task *task;
	struct process *process;
	const struct namespace_id *cgroup_namespace;
	bool is_named;
	size_t exit_number; /* From 1; 0 while it runs. */
};

/* Of a pid or tid whose thread has exited. */
struct id_use {
	uint32_t reuses;
	bool is_free;
};

struct machine {
	struct binary_set *binaries;
	struct table threads; /* By tid. */
	struct table tasks;
	struct table id_uses; /* By tid. */
	struct table cgroups; /* Their paths, by id. */
	struct space *kernel_space;
	int32_t exited[EXITED_THREADS_KEPT];
	size_t exit_count;
	bool merges_threads;
	struct string_set names;
	struct arena arena;
};

static bool is_same_task(const void *item, const void *key)
{
	const struct task *a = item, *b = key;

	return a->pid == b->pid && a->tid == b->tid && a->comm == b->comm &&
	       a->pid_reuses == b->pid_reuses && a->tid_reuses == b->tid_reuses &&
	       a->cgroup == b->cgroup;
}

static const char *keep_comm(struct machine *machine, const char *comm)
{
	AUTO_FREE char *merged = machine->merges_threads ? thread_name_without_numbers(comm) : NULL;

	return string_set_add(&machine->names, merged ?: comm);
}

/* The strings must be the machine's. */
static const struct task *intern_task(struct machine *machine, struct task key)
{
	uint64_t hash = hash_combine((uintptr_t)key.comm + (uintptr_t)key.cgroup + key.tid_reuses,
				     (uint64_t)key.pid << 32 | (uint32_t)key.tid);
	struct task *task = table_find(&machine->tasks, hash, is_same_task, &key);

	if (!task) {
		task = arena_copy(&machine->arena, &key, sizeof(key));
		table_insert(&machine->tasks, hash, task);
	}
	return task;
}

static void free_thread(struct thread *thread)
{
	if (--thread->process->holders == 0) {
		user_memory_free(&thread->process->memory);
		free(thread->process);
	}
	free(thread);
}

static void remove_thread(struct machine *machine, struct thread *thread)
{
	table_remove(&machine->threads, hash_number((uint32_t)thread->task->tid), thread);
	free_thread(thread);
}

/* It replaces any thread with that tid. process is NULL for a new one. */
static struct thread *add_thread(struct machine *machine, int32_t pid, int32_t tid,
				 struct process *process)
{
	struct thread *thread = NEW(struct thread),
		      *old = table_get(&machine->threads, (uint32_t)tid);
	const struct id_use *use = table_get(&machine->id_uses, (uint32_t)tid);
	struct task task = { pid, tid, .tid_reuses = use ? use->reuses : 0 };
	char placeholder[16];

	thread->process = process ? process : NEW(struct process);
	if (!process) {
		thread->process->pid_reuses = task.tid_reuses;
		thread->process->memory.has_reused_pid = task.tid_reuses;
	}
	snprintf(placeholder, sizeof(placeholder), ":%d", tid);
	task.comm = keep_comm(machine, tid ? placeholder : "swapper");
	task.pid_reuses = thread->process->pid_reuses;
	thread->task = intern_task(machine, task);
	thread->is_named = !tid;
	thread->process->holders++;
	if (old)
		remove_thread(machine, old);
	table_put(&machine->threads, (uint32_t)tid, thread);
	return thread;
}

static struct thread *find_thread(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread *thread = table_get(&machine->threads, (uint32_t)tid);

	if (thread && (thread->task->pid == pid || pid == -1))
		return thread;
	return add_thread(machine, pid, tid,
			  pid != tid && pid != -1 ? find_thread(machine, pid, pid)->process : NULL);
}

static void rename_thread(struct machine *machine, struct thread *thread, const char *comm)
{
	struct task task = *thread->task;

	task.comm = keep_comm(machine, comm);
	thread->task = intern_task(machine, task);
	thread->is_named = true;
}

static void apply_comm(struct machine *machine, const struct record *record)
{
	struct thread *thread = find_thread(machine, record->pid, record->tid);
	struct id_use *use = table_get(&machine->id_uses, (uint32_t)record->tid);

	rename_thread(machine, thread, record->comm.name);
	if (record->comm.is_exec) {
		user_memory_exec(&thread->process->memory);
		/* An exec in another thread ends the leader, then takes its tid. */
		thread->exit_number = 0;
		if (use)
			use->is_free = false;
	}
}

static void apply_fork(struct machine *machine, const struct record *record)
{
	const struct task_record *fork = &record->task;
	struct thread *parent = find_thread(machine, fork->parent_pid, fork->parent_tid), *child;
	const char *comm = parent->is_named ? parent->task->comm : NULL;
	struct id_use *use = table_get(&machine->id_uses, (uint32_t)record->tid);

	if (use && use->is_free && !fork->is_synthesized)
		*use = (struct id_use){ .reuses = use->reuses + 1 };
	if (record->pid == fork->parent_pid) {
		child = add_thread(machine, record->pid, record->tid, parent->process);
	} else if (record->pid != record->tid) {
		child = find_thread(machine, record->pid, record->tid);
	} else {
		child = add_thread(machine, record->pid, record->tid, NULL);
		if (!fork->is_synthesized && record->tid != fork->parent_tid)
			user_memory_fork(&child->process->memory, &parent->process->memory, record);
	}
	if (comm)
		rename_thread(machine, child, comm);
}

static void free_id(struct machine *machine, int32_t tid)
{
	struct id_use *use = table_get(&machine->id_uses, (uint32_t)tid);

	if (!use) {
		use = ARENA_NEW(&machine->arena, struct id_use);
		table_put(&machine->id_uses, (uint32_t)tid, use);
	}
	use->is_free = true;
}

static void apply_exit(struct machine *machine, const struct record *record)
{
	struct thread *thread = table_get(&machine->threads, (uint32_t)record->tid), *oldest;
	int32_t *slot = &machine->exited[machine->exit_count % EXITED_THREADS_KEPT];

	if (!thread)
		return;
	free_id(machine, record->tid);
	thread->exit_number = ++machine->exit_count;
	oldest = table_get(&machine->threads, (uint32_t)*slot);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + EXITED_THREADS_KEPT == machine->exit_count)
		remove_thread(machine, oldest);
	*slot = record->tid;
}

static void apply_mmap(struct machine *machine, const struct record *record)
{
	if (record->mode == CPU_MODE_KERNEL)
		machine->kernel_space =
			space_map(machine->kernel_space, kernel_mapping(machine->binaries, record));
	else if (record->mode != CPU_MODE_GUEST_KERNEL)
		user_memory_map(&find_thread(machine, record->pid, record->tid)->process->memory,
				machine->binaries, record);
}

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *ksymbol)
{
	struct space *space = machine->kernel_space;

	machine->kernel_space =
		ksymbol->is_unregister
			? space_unmap(space, ksymbol->start, ksymbol->start + ksymbol->size)
			: space_map(space, ksymbol_mapping(machine->binaries, ksymbol));
}

void machine_apply(struct machine *machine, const struct record *record)
{
	switch (record->kind) {
	case RECORD_MMAP:
		apply_mmap(machine, record);
		break;
	case RECORD_COMM:
		apply_comm(machine, record);
		break;
	case RECORD_FORK:
		apply_fork(machine, record);
		break;
	case RECORD_EXIT:
		apply_exit(machine, record);
		break;
	case RECORD_KSYMBOL:
		apply_ksymbol(machine, &record->ksymbol);
		break;
	case RECORD_NAMESPACES:
		find_thread(machine, record->pid, record->tid)->cgroup_namespace = arena_copy(
			&machine->arena, &record->cgroup_namespace, sizeof(struct namespace_id));
		break;
	case RECORD_CGROUP:
		if (!table_get(&machine->cgroups, record->cgroup.id))
			table_put(&machine->cgroups, record->cgroup.id,
				  (void *)string_set_add(&machine->names, record->cgroup.path));
		break;
	default:
		break;
	}
}

const struct task *machine_task(struct machine *machine, int32_t pid, int32_t tid)
{
	return find_thread(machine, pid, tid)->task;
}

struct space *machine_space(struct machine *machine, int32_t pid)
{
	return find_thread(machine, pid, pid)->process->memory.space;
}

const struct task *machine_writer(struct machine *machine, const struct record *record)
{
	bool has_subject = record->kind == RECORD_MMAP || record->kind == RECORD_COMM ||
			   record->kind == RECORD_FORK || record->kind == RECORD_EXIT ||
			   record->kind == RECORD_NAMESPACES;
	struct task writer;

	if (!has_subject)
		return machine_task(machine, record->writer_pid, record->writer_tid);
	writer = *machine_task(machine, record->pid, record->tid);
	writer.pid = record->writer_pid;
	writer.tid = record->writer_tid;
	return intern_task(machine, writer);
}

static void note_cgroup(struct machine *machine, struct thread *thread, const struct record *record)
{
	struct task task = *thread->task;
	struct sample sample;

	sample_decode(record->event, &record->sample, &sample);
	task.cgroup = table_get(&machine->cgroups, sample.cgroup);
	if (task.cgroup != thread->task->cgroup)
		thread->task = intern_task(machine, task);
}

const struct task *machine_locate_sample(struct machine *machine, const struct record *sample,
					 struct address_view *view)
{
	struct thread *thread = find_thread(machine, sample->pid, sample->tid);
	struct user_memory *memory = &thread->process->memory;

	if (memory->before_exec && sample->mode == CPU_MODE_USER) {
		space_release(memory->before_exec);
		memory->before_exec = NULL;
	}
	if (memory->jit.binary)
		memory->space = jit_replay_advance(&memory->jit, memory->space, sample->time);
	if (sample->event->attr.sample_type & SAMPLE_CGROUP)
		note_cgroup(machine, thread, sample);
	*view = (struct address_view){ memory->space,
				       memory->before_exec,
				       machine->kernel_space,
				       binary_set_kernel(machine->binaries),
				       thread->exit_number != 0,
				       thread->cgroup_namespace };
	return thread->task;
}

struct machine *machine_new(struct binary_set *binaries, bool merges_threads)
{
	struct machine *machine = NEW(struct machine);

	machine->binaries = binaries;
	machine->merges_threads = merges_threads;
	return machine;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	table_for_each(slot, &machine->threads)
		free_thread(slot->item);
	table_free(&machine->threads);
	table_free(&machine->tasks);
	table_free(&machine->id_uses);
	table_free(&machine->cgroups);
	space_release(machine->kernel_space);
	string_set_free(&machine->names);
	arena_free(&machine->arena);
	free(machine);
}
