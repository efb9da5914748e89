/* Every thread of a recording, under the one that started it. */
#pragma once

#include "pipeline/session.h"

struct listed_task {
	const struct task *task; /* With its last name. */
	int32_t parent_tid;	 /* -1 if unknown. */
	size_t depth;
	struct space *space; /* The last that a process had; NULL for its other threads. */
};

struct task_tree {
	VECTOR(struct listed_task) tasks; /* Each is followed by its descendants. */
};

/* Reads the whole recording. */
struct task_tree task_tree_read(struct session *session);
void task_tree_free(struct task_tree *tree);
