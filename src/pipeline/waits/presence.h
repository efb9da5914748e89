/* Which thread is on which CPU, also where a switch was not recorded. It is for tracker.c alone. */
#pragma once

#include "pipeline/waits/tracker.h"

/* The records of one switch, and samples that fall among them, lie within this many nanoseconds. */
#define SWITCH_DURATION 200000

/* One that is not on the roster is added, as a thread that is older than the recording. */
struct watched_thread *presence_thread(struct tracker *tracker, int32_t tid);
/* Whose record it is; NULL for the idle task, a thread that has ended, or one that is hidden. */
struct watched_thread *presence_writer(struct tracker *tracker, const struct entry *entry);
/* The record's subject is a new thread, which ends any that had its tid. */
void presence_begin_thread(struct tracker *tracker, const struct record *record,
			   enum thread_state state);

void presence_switch_in(struct tracker *tracker, struct watched_thread *thread, uint64_t time,
			uint32_t cpu);
/* The thread wrote this record, so it is on the CPU, whatever was thought. */
void presence_see_on_cpu(struct tracker *tracker, struct watched_thread *thread,
			 const struct entry *entry, bool is_leaving);
/* The record is a sched_switch to this thread. */
void presence_arrive(struct tracker *tracker, const struct record *record, int32_t kernel_tid);
/* At the end: finds the threads that got a CPU and kept it without one record of their own. */
void presence_name_last_arrivals(struct tracker *tracker, struct machine *machine);
