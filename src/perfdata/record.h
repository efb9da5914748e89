/*
 * A recording's records, decoded and in the host's byte order. Strings and bytes point into the
 * input; recording.h says how long they last.
 */
#pragma once

#include "base/build_id.h"
#include "base/cpu.h"
#include "perfdata/event.h"

enum record_kind {
	RECORD_SAMPLE,
	RECORD_MMAP,
	RECORD_COMM,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_SWITCH,
	RECORD_LOST,	     /* Records that did not fit the ring buffer. */
	RECORD_LOST_SAMPLES, /* Samples that the hardware or the kernel dropped. */
	RECORD_KSYMBOL,
	RECORD_CGROUP,
	RECORD_NAMESPACES,
	/* Of these only the common fields are decoded. */
	RECORD_BPF,
	RECORD_TEXT_POKE,
	RECORD_THROTTLE, /* Or its end. */
	/* These come only after recording_yield_all(). */
	RECORD_ROUND,
	RECORD_OTHER,
};

/* As much of a sample as putting it in order takes; sample_decode() reads the rest. */
struct sample_record {
	struct bytes body;
	struct bytes deferred_chain; /* User addresses that came in a later record. */
	uint64_t period;
	const struct event *writer; /* Whose fields the body has: in a group, the leader's. */
	const void
		*resolution; /* Set by a source that knows its frames, in that source's own form. */
};

/* The bits of a mapping's protection, and one of its flags. */
enum {
	PROTECTION_READ = 1,
	PROTECTION_WRITE = 2,
	PROTECTION_EXECUTE = 4,
	MAPPING_SHARED = 1,
};

struct mmap_record {
	const char *path;
	uint64_t start, size, file_offset;
	struct build_id build_id; /* Only if this record holds one. */
	uint32_t device_major, device_minor;
	uint64_t inode, inode_generation;
	uint32_t protection, flags;
	bool is_version_2, is_executable;
	bool is_last_listed; /* perf ran out of time, and left out the rest of the process's. */
};

struct comm_record {
	const char *name;
	bool is_exec;
};

/* A fork or an exit. */
struct task_record {
	int32_t parent_pid, parent_tid;
	bool is_synthesized; /* The task was running already; its own mappings follow. */
};

struct switch_record {
	int32_t other_pid, other_tid; /* Only if is_cpu_wide. */
	bool is_cpu_wide, is_out, is_preempted;
};

struct lost_record {
	uint64_t id, count;
	bool is_filtered; /* Dropped on purpose, by a BPF filter. */
};

struct ksymbol_record {
	const char *name;
	uint64_t start, size;
	bool is_unregister;
};

struct cgroup_record {
	uint64_t id;
	const char *path;
};

struct namespace_id {
	uint64_t device, inode;
};

struct record {
	enum record_kind kind;
	enum cpu_mode mode;
	const struct event *event; /* Never NULL. */
	uint64_t time;		   /* 0 if not recorded. */
	int32_t pid, tid;	   /* Of the task that the record is about; -1 if not recorded. */
	int32_t writer_pid, writer_tid; /* Of the task that was running. Not set in samples. */
	uint32_t cpu;
	/* Set only in a sample that reads counters: the one before it is from the same record. */
	bool is_further_counter;
	const uint8_t
		*encoded; /* The record as it was recorded, from its header. Not set in samples. */
	uint64_t offset;  /* In the file. Set only for a dump, and 0 in a pipe or if compressed. */
	union {
		struct sample_record sample;
		struct mmap_record mmap;
		struct comm_record comm;
		struct task_record task;
		struct switch_record context_switch;
		struct lost_record lost;
		struct ksymbol_record ksymbol;
		struct cgroup_record cgroup;
		struct namespace_id
			cgroup_namespace; /* Of RECORD_NAMESPACES; the rest is left encoded. */
	};
};
