/*
 * The optional things that a profile's tallies can differ by. Each is a column of the profile, read
 * back by its name with tally_cell(). To add one, define a struct dimension and hand it to
 * profile_options_add(); collecting and merging need no change, and it costs nothing until then.
 */
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

struct branch;
struct entry;
struct session;
struct task;

/* The sample that a dimension is asked about. */
struct sample_question {
	const struct session *session;
	const struct entry *entry;
	const struct branch *branch; /* NULL unless branches are counted. */
	const struct dimension *dimension;
	void *state;	       /* What the dimension's open gave. */
	size_t history_length; /* In branches, if histories are kept. */
};

/* Exactly one of number, text and task is set. They are called by one thread at a time. */
struct dimension {
	const char *name;
	uint64_t (*number)(const struct sample_question *question);
	void (*text)(const struct sample_question *question,
		     struct buffer *text);				    /* Empty: none. */
	const struct task *(*task)(const struct sample_question *question); /* May give NULL. */

	/* Optional: what it keeps while one recording is read. */
	void *(*open)(struct session *session);
	void (*close)(void *state);
	uint64_t parameter; /* These two are for its own use. */
	const void *context;
};

extern const struct dimension dimension_cpu;		  /* NO_CPU if it was not recorded. */
extern const struct dimension dimension_socket;		  /* NO_SOCKET if it is not known. */
extern const struct dimension dimension_mapped_size;	  /* Of the sampled code's mapping, or 0. */
extern const struct dimension dimension_cgroup_namespace; /* As text: DEVICE/INODE. */
extern const struct dimension dimension_recording;
extern const struct dimension dimension_parallelism; /* How many threads were on a CPU. */
extern const struct dimension dimension_mispredicted, dimension_cycles; /* Of a branch. */
extern const struct dimension dimension_abort, dimension_in_transaction;
extern const struct dimension dimension_history; /* A profile that holds history must have it. */
/* Of the events off-cpu and wall: an enum thread_state, and who ended the wait. */
extern const struct dimension dimension_state, dimension_waker;

/* The time, rounded down to a multiple of the parameter, which is in nanoseconds. */
extern const struct dimension dimension_time;

#define DIMENSION_PAYLOAD "payload" /* A tracepoint's text; text/tracepoint/ has the dimension. */

#define DIMENSION_RUN "run"
/* One number for all of a recording. Unlike a name, it tells two of the same name apart. */
struct dimension dimension_run(uint64_t number);
