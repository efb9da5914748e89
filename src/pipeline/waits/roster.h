/*
 * The lives of a recording's threads, by their ids. Records carry the ids of the recorder's pid
 * namespace, and tracepoints' payloads the kernel's own, which differ in a container.
 */
#pragma once

#include "pipeline/waits/life.h"

struct watched_thread {
	struct life life;
	/* Of the last sample that announced the switch that is under way; NULL if none is. */
	const struct event *announcer;
};

/* Zeroed means empty. */
struct roster {
	VECTOR(struct watched_thread *) all; /* In order of appearance. */
	struct table by_tid, by_kernel_tid;
	bool is_in_container;
	struct arena arena;
};

/* Each gives NULL if there is none. */
struct watched_thread *roster_find(const struct roster *roster, int32_t tid);
struct watched_thread *roster_find_by_kernel_tid(const struct roster *roster, int32_t kernel_tid);

/* A zeroed thread, which takes the id from any that had it. */
struct watched_thread *roster_add(struct roster *roster, int32_t tid);
/* For a sample that has both ids of a thread on the roster. */
void roster_learn_kernel_tid(struct roster *roster, int32_t tid, int32_t kernel_tid);
void roster_free(struct roster *roster);
