/* Every thread of a recording, under the one that started it. */
#pragma once

#include "pipeline/session.h"

struct listed_task {
	const struct task *task; /* With its last name. */
	int32_t parent_tid;	 /* -1 if unknown. */
	size_t depth;
};

struct task_tree {
	VECTOR(struct listed_task) tasks; /* Each is followed by its descendants. */
};

/* Reads the whole recording. The caller frees the vector. */
struct task_tree task_tree_read(struct session *session);
