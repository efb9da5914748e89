/*
 * The threads that the scheduler's tracepoints speak of. A payload has the kernel's own tid, which
 * in a container is not the one that records carry, so threads are found by the first and shown
 * with the second once they have run. For one thread at a time.
 */
#pragma once

#include "perfdata/scheduler.h"
#include "pipeline/batch.h"

/* What sched_reader_take() must be given besides samples. */
#define SCHED_RECORD_KINDS (1U << RECORD_COMM | 1U << RECORD_FORK)
/* Linux allows no more. An event on a higher one is damaged, and is skipped. */
#define MOST_CPUS 8192
#define TASK_NAME_SIZE 16

struct sched_thread {
	uint32_t id; /* Its index among the threads. A tid that is used again gets a new one. */
	bool is_idle;
	struct task task; /* pid is -1 if unknown. Unless is_named, the name is a payload's. */
	bool is_named;
	int32_t parent; /* Or -1. */
	int32_t priority;
	const struct task *last_seen_as;
	char payload_name[TASK_NAME_SIZE + 1];
};

/* A sample of one of the scheduler's tracepoints. */
struct sched_event {
	struct scheduler_event payload;
	uint64_t time;
	uint32_t cpu;
	const struct sched_thread *running, *subject;
	const struct sched_thread *next; /* Only of a switch. */
};

struct sched_reader {
	VECTOR(struct sched_thread *) threads; /* By id. All CPUs share one idle thread. */
	uint32_t cpu_count;		       /* By the header, or by the events so far. */

	struct scheduler_decoder *decoder;
	bool has_wakings;
	bool is_in_container;
	struct table by_kernel_tid;
	struct arena arena;
};

/* Fails unless switches were recorded with their payloads. Free the reader whatever the result. */
bool sched_reader_init(struct sched_reader *reader, const struct recording_info *info,
		       struct error *err);
void sched_reader_free(struct sched_reader *reader);

/*
 * Takes each entry in turn; true if it is the scheduler's. Every wake-up comes out once, and as
 * SCHEDULER_WAKING, whichever tracepoints recorded it.
 */
bool sched_reader_take(struct sched_reader *reader, const struct entry *entry,
		       struct sched_event *out);

/* Points to an item of a vector that is indexed by thread id or by CPU, adding zeroed ones. */
#define vector_reach(v, index) \
	({ \
		while ((v)->count <= (index)) \
			vector_add(v); \
		&(v)->items[index]; \
	})
