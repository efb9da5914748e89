/*
 * The process behind a child. The kernel kills it when the thread that forked it ends, so each has
 * a thread of its own, which does nothing but wait for it.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

enum spawn_stream {
	SPAWN_INPUT, /* A socket, so that a write can do without SIGPIPE. */
	SPAWN_OUTPUT,
	SPAWN_ERRORS,
	SPAWN_LIFE, /* Ends when the process does. */
	SPAWN_STREAM_COUNT,
};

struct spawned {
	int streams[SPAWN_STREAM_COUNT]; /* -1 when closed. */
	pid_t pid;			 /* 0 when stopped. */
	int status;
	pthread_t keeper;
};

/* Sets errno on failure. Call spawn_stop() either way. */
bool spawn_start(struct spawned *out, const char *path, const char *const *argv);
void spawn_close(struct spawned *process, enum spawn_stream stream);
/* Kills the process if it still runs, and gives its wait status. May be called again. */
int spawn_stop(struct spawned *process);
