#include "model/task_tree.h"

struct thread_node {
	const struct task *task;
	struct space *space;
	struct thread_node *parent, *first_child, *last_child, *next;
};

struct reader {
	struct machine *machine;
	struct thread_node root; /* Above the threads whose parent is unknown. */
	struct table by_tid;	 /* The latest thread of each id. */
	struct arena arena;
};

static struct thread_node *start_thread(struct reader *reader, struct thread_node *parent,
					int32_t pid, int32_t tid)
{
	struct thread_node *node = ARENA_NEW(&reader->arena, struct thread_node);
	struct thread_node *former = table_get(&reader->by_tid, (uint32_t)tid);

	node->task = machine_task(reader->machine, pid, tid);
	node->parent = parent;
	*(parent->last_child ? &parent->last_child->next : &parent->first_child) = node;
	parent->last_child = node;
	if (former)
		table_remove(&reader->by_tid, hash_number((uint32_t)tid), former);
	table_put(&reader->by_tid, (uint32_t)tid, node);
	return node;
}

static struct thread_node *meet_thread(struct reader *reader, int32_t pid, int32_t tid)
{
	struct thread_node *node = table_get(&reader->by_tid, (uint32_t)tid);

	return node ? node : start_thread(reader, &reader->root, pid, tid);
}

static void remember_space(struct reader *reader, int32_t pid)
{
	struct thread_node *node = table_get(&reader->by_tid, (uint32_t)pid);

	if (!node)
		return;
	space_release(node->space);
	node->space = space_hold(machine_space(reader->machine, pid));
}

static void apply_record(struct reader *reader, const struct record *record)
{
	if (record->kind != RECORD_SAMPLE)
		machine_apply(reader->machine, record);
	if (record->tid < 0)
		return;
	if (record->kind == RECORD_FORK)
		start_thread(reader,
			     meet_thread(reader, record->task.parent_pid, record->task.parent_tid),
			     record->pid, record->tid);
	else if (record->kind == RECORD_COMM)
		meet_thread(reader, record->pid, record->tid)->task =
			machine_task(reader->machine, record->pid, record->tid);
	else if (record->kind == RECORD_SAMPLE)
		meet_thread(reader, record->pid, record->tid);
	if (record->kind == RECORD_FORK || record->kind == RECORD_MMAP)
		remember_space(reader, record->pid);
}

/* Without recursion, as a chain of forks can be of any length. */
static struct task_tree list_threads(const struct thread_node *root)
{
	const struct thread_node *node = root->first_child;
	struct task_tree tree = { 0 };
	size_t depth = 0;

	while (node) {
		int32_t parent_tid = node->parent == root ? -1 : node->parent->task->tid;

		vector_push(&tree.tasks,
			    (struct listed_task){ node->task, parent_tid, depth, node->space });
		if (node->first_child) {
			node = node->first_child;
			depth++;
			continue;
		}
		for (; !node->next && node->parent != root; depth--)
			node = node->parent;
		node = node->next;
	}
	return tree;
}

struct task_tree task_tree_read(struct session *session)
{
	struct reader reader = { .machine = session->machine };
	struct task_tree tree;
	struct record record;

	meet_thread(&reader, 0, 0);
	while (recording_next(session->recording, true, &record) == READ_RECORD) {
		apply_record(&reader, &record);
		recording_release(session->recording, recording_mark(session->recording));
	}
	tree = list_threads(&reader.root);
	table_free(&reader.by_tid);
	arena_free(&reader.arena);
	return tree;
}

void task_tree_free(struct task_tree *tree)
{
	vector_for_each(listed, &tree->tasks)
		space_release(listed->space);
	vector_free(&tree->tasks);
}
