/* Which thread is on which CPU, also where a switch was not recorded. */
#pragma once

#include "pipeline/waits/roster.h"
#include "pipeline/waits/source.h"

/* The records of one switch, and samples that fall among them, lie within this many nanoseconds. */
#define SWITCH_DURATION 200000

/* A CPU's last sched_switch. */
struct arrival {
	uint64_t time; /* 0 if there is none. */
	int32_t kernel_tid;
	bool is_pending; /* The thread has had no record of its own, and so has no name yet. */
};

struct presence {
	const struct wait_source *source;
	struct life_context context;
	struct roster roster;
	VECTOR(struct arrival) arrivals; /* By CPU. */
	uint64_t first_time;		 /* Of the recording; 0 before its first record. */
	uint64_t omitted_waiting;	 /* Nanoseconds; see omits_open_waits. */
};

/* One that is not on the roster is added, as a thread that is older than the recording. */
struct watched_thread *presence_thread(struct presence *presence, int32_t tid);
/* Whose record it is; NULL for the idle task, a thread that has ended, or one that is hidden. */
struct watched_thread *presence_writer(struct presence *presence, const struct entry *entry);
/* The record's subject is a new thread, which ends any that had its tid. */
void presence_begin_thread(struct presence *presence, const struct record *record,
			   enum thread_state state);

void presence_switch_in(struct presence *presence, struct watched_thread *thread, uint64_t time,
			uint32_t cpu);
/* The thread wrote this record, so it is on the CPU, whatever was thought. */
void presence_see_on_cpu(struct presence *presence, struct watched_thread *thread,
			 const struct entry *entry, bool is_leaving);
/* The record is a sched_switch to this thread. */
void presence_arrive(struct presence *presence, const struct record *record, int32_t kernel_tid);
/* At the end: finds the threads that got a CPU and kept it without one record of their own. */
void presence_name_last_arrivals(struct presence *presence, struct machine *machine);
