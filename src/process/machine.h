/* The recorded machine's threads and address spaces, as of the last record applied. */
#pragma once

#include "locate/binary_set.h"
#include "process/space.h"

/* Who a thread was at some time. It never changes, and lasts until machine_free(). */
struct task {
	int32_t pid, tid;
	const char *comm; /* Equal names are equal pointers. */
	/* How many processes had its pid before, and how many threads its tid. */
	uint32_t pid_reuses, tid_reuses;
	const char *cgroup; /* Of a sample that records one; equal as comm. Otherwise NULL. */
};

/* What a sample's addresses mean. Hold the spaces to keep them past the next record. */
struct address_view {
	struct space *user;
	struct space
		*before_exec; /* Inside execve the user registers are still the old program's. */
	struct space *kernel; /* Modules and BPF programs. */
	struct binary *core_kernel;
	bool has_exited; /* The thread is on its way out of the kernel. */
	const struct namespace_id *cgroup_namespace; /* The machine's; NULL if not recorded. */
};

struct machine;

/* The caller owns the result. It borrows binaries. With merges_threads, "worker-1" and "worker-2"
 * are both called "worker-*". */
struct machine *machine_new(struct binary_set *binaries, bool merges_threads);
void machine_free(struct machine *machine); /* Accepts NULL. */

void machine_apply(struct machine *machine, const struct record *record);
/* A thread that no record has announced is created, with the name ":TID". */
const struct task *machine_task(struct machine *machine, int32_t pid, int32_t tid);
/* A process's present address space, which is not held. */
struct space *machine_space(struct machine *machine, int32_t pid);
/* Who wrote a record other than a sample. As in perf, it has the name of the record's subject. */
const struct task *machine_writer(struct machine *machine, const struct record *record);
const struct task *machine_locate_sample(struct machine *machine, const struct record *sample,
					 struct address_view *view);
