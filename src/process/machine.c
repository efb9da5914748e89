#include "process/machine.h"

#include <stdio.h>

#include "process/jit_replay.h"
#include "process/mappings.h"
#include "process/thread_name.h"

/* A thread is still sampled on its way out, so the last few that exited are kept. */
#define EXITED_THREADS_KEPT 512

struct process {
	struct space *space, *before_exec;
	struct jit_replay jit;
	size_t holders;
};

struct thread {
	const struct task *task;
	struct process *process;
	bool is_named;
	size_t exit_number; /* From 1; 0 while it runs. */
};

struct machine {
	struct binary_set *binaries;
	struct table threads; /* By tid. */
	struct table tasks;
	struct space *kernel_space;
	int32_t exited[EXITED_THREADS_KEPT];
	size_t exit_count;
	bool merges_threads;
	struct string_set comms;
	struct arena arena;
};

static bool is_same_task(const void *item, const void *key)
{
	const struct task *a = item, *b = key;

	return a->pid == b->pid && a->tid == b->tid && a->comm == b->comm;
}

static const struct task *intern_task(struct machine *machine, int32_t pid, int32_t tid,
				      const char *comm)
{
	AUTO_FREE char *merged = machine->merges_threads ? thread_name_without_numbers(comm) : NULL;
	struct task key = { pid, tid, string_set_add(&machine->comms, merged ?: comm) };
	uint64_t hash = hash_combine((uintptr_t)key.comm, (uint64_t)pid << 32 | (uint32_t)tid);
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
		space_release(thread->process->space);
		space_release(thread->process->before_exec);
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
	char placeholder[16];

	snprintf(placeholder, sizeof(placeholder), ":%d", tid);
	thread->task = intern_task(machine, pid, tid, tid ? placeholder : "swapper");
	thread->is_named = !tid;
	thread->process = process ? process : NEW(struct process);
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
	thread->task = intern_task(machine, thread->task->pid, thread->task->tid, comm);
	thread->is_named = true;
}

static void apply_comm(struct machine *machine, const struct record *record)
{
	struct thread *thread = find_thread(machine, record->pid, record->tid);
	struct process *process = thread->process;

	rename_thread(machine, thread, record->comm.name);
	if (record->comm.is_exec) {
		space_release(process->before_exec);
		process->before_exec = process->space;
		process->space = NULL;
		process->jit = (struct jit_replay){ 0 };
		/* An exec in another thread ends the leader, then takes its tid. */
		thread->exit_number = 0;
	}
}

static void apply_fork(struct machine *machine, const struct record *record)
{
	const struct task_record *fork = &record->task;
	struct thread *parent = find_thread(machine, fork->parent_pid, fork->parent_tid), *child;
	const char *comm = parent->is_named ? parent->task->comm : NULL;

	if (record->pid == fork->parent_pid) {
		child = add_thread(machine, record->pid, record->tid, parent->process);
	} else if (record->pid != record->tid) {
		child = find_thread(machine, record->pid, record->tid);
	} else {
		struct space *inherited =
			fork->is_synthesized ? NULL : space_hold(parent->process->space);

		child = add_thread(machine, record->pid, record->tid, NULL);
		child->process->space = inherited;
	}
	if (comm)
		rename_thread(machine, child, comm);
}

static void apply_exit(struct machine *machine, const struct record *record)
{
	struct thread *thread = table_get(&machine->threads, (uint32_t)record->tid), *oldest;
	int32_t *slot = &machine->exited[machine->exit_count % EXITED_THREADS_KEPT];

	if (!thread)
		return;
	thread->exit_number = ++machine->exit_count;
	oldest = table_get(&machine->threads, (uint32_t)*slot);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + EXITED_THREADS_KEPT == machine->exit_count)
		remove_thread(machine, oldest);
	*slot = record->tid;
}

static void apply_user_mmap(struct machine *machine, const struct record *record)
{
	struct process *process = find_thread(machine, record->pid, record->tid)->process;
	struct mapping mapping;
	enum binary_kind kind;

	if (is_jitdump_mapping(&record->mmap)) {
		process->space =
			jit_replay_start(&process->jit, process->space, machine->binaries, record);
		return;
	}
	mapping = user_mapping(machine->binaries, record);
	kind = mapping.binary->identity.kind;
	if (process->jit.binary && (kind == BINARY_JIT || kind == BINARY_NO_FILE))
		process->space = jit_replay_map_anonymous(process->space, mapping);
	else
		process->space = space_map(process->space, mapping);
}

static void apply_mmap(struct machine *machine, const struct record *record)
{
	if (record->mode == CPU_MODE_KERNEL)
		machine->kernel_space =
			space_map(machine->kernel_space, kernel_mapping(machine->binaries, record));
	else if (record->mode != CPU_MODE_GUEST_KERNEL)
		apply_user_mmap(machine, record);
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
	default:
		break;
	}
}

const struct task *machine_task(struct machine *machine, int32_t pid, int32_t tid)
{
	return find_thread(machine, pid, tid)->task;
}

const struct task *machine_writer(struct machine *machine, const struct record *record)
{
	bool has_subject = record->kind == RECORD_MMAP || record->kind == RECORD_COMM ||
			   record->kind == RECORD_FORK || record->kind == RECORD_EXIT;

	if (!has_subject)
		return machine_task(machine, record->writer_pid, record->writer_tid);
	return intern_task(machine, record->writer_pid, record->writer_tid,
			   machine_task(machine, record->pid, record->tid)->comm);
}

const struct task *machine_locate_sample(struct machine *machine, const struct record *sample,
					 struct address_view *view)
{
	struct thread *thread = find_thread(machine, sample->pid, sample->tid);
	struct process *process = thread->process;

	if (process->before_exec && sample->mode == CPU_MODE_USER) {
		space_release(process->before_exec);
		process->before_exec = NULL;
	}
	if (process->jit.binary)
		process->space = jit_replay_advance(&process->jit, process->space, sample->time);
	*view = (struct address_view){ process->space, process->before_exec, machine->kernel_space,
				       binary_set_kernel(machine->binaries),
				       thread->exit_number != 0 };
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
	space_release(machine->kernel_space);
	string_set_free(&machine->comms);
	arena_free(&machine->arena);
	free(machine);
}
