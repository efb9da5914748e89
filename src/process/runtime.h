/* Which program generates a process's code. Each has its own flags for naming it. */
#pragma once

#include "process/space.h"

enum runtime {
	RUNTIME_UNKNOWN,
	RUNTIME_PYTHON,
	RUNTIME_NODE,
	RUNTIME_HOTSPOT,
	RUNTIME_ART,
	RUNTIME_COUNT,
};

/* By the names of the files that are mapped, each of which it looks at, or else the thread's. */
enum runtime runtime_of_process(const struct space *space, const char *comm);
